#pragma once

#include <cufft.h>

#include <complex>
#include <cstddef>
#include <type_traits>

#include <stagefft/kind.hpp>
#include <stagefft/problem.hpp>

namespace stagefft::reference {

/// Throws std::runtime_error if the call has failed.
void check(cufftResult result, const char* call);

/// A cuFFT plan on the current GPU. Real is float or double.
template <class Real, Kind kind = Kind::complex>
class Cufft {
 public:
  using In = std::conditional_t<kind == Kind::real_to_complex, Real, std::complex<Real>>;
  using Out = std::conditional_t<kind == Kind::complex_to_real, Real, std::complex<Real>>;
  /// Complex-to-real may overwrite its input, even out of place.
  using Source = std::conditional_t<kind == Kind::complex_to_real, In, const In>;

  /// Throws std::invalid_argument for what `cufft_layout` cannot express, and std::runtime_error if
  /// cuFFT fails.
  explicit Cufft(const Problem& problem);
  Cufft(const Cufft&) = delete;
  Cufft& operator=(const Cufft&) = delete;
  ~Cufft();

  /// Queues the transform on the stream. Real arrays must be aligned like complex ones, and in
  /// place their strides must give FFTW's padded rows. Complex-to-real is defined only for a
  /// Hermitian spectrum.
  void execute(Source* in, Out* out, cudaStream_t stream = nullptr) const;
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

 private:
  cufftHandle handle_ = 0;
  /// Set only when it changes, so that a benchmark does not charge cuFFT for that.
  mutable cudaStream_t stream_ = nullptr;
  int sign_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace stagefft::reference
