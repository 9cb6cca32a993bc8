#pragma once

#include <cufft.h>

#include <complex>
#include <cstddef>

#include <stagefft/problem.hpp>

namespace stagefft::reference {

/// A cuFFT plan on the current GPU. Real is float or double.
template <class Real>
class Cufft {
 public:
  /// Throws std::runtime_error for what cuFFT cannot express: more than one batch axis, a stride
  /// below 1, or a scale.
  explicit Cufft(const Problem& problem);
  Cufft(const Cufft&) = delete;
  Cufft& operator=(const Cufft&) = delete;
  ~Cufft();

  /// Queues the transform on the stream.
  void execute(const std::complex<Real>* in, std::complex<Real>* out,
               cudaStream_t stream = nullptr) const;
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

 private:
  cufftHandle handle_ = 0;
  /// Set only when it changes, so that a benchmark does not charge cuFFT for that.
  mutable cudaStream_t stream_ = nullptr;
  int sign_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace stagefft::reference
