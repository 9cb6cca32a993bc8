#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <string>

#include <stagefft/stagefft.hpp>

#include "bench/gpu.hpp"

namespace stagefft::bench {

/// One way to solve a problem, planned and ready to run.
template <class Real>
struct Contender {
  /// The prefix of its counters in the output.
  std::string name;
  /// Queues one execution on the GPU's stream.
  std::function<void(const std::complex<Real>* in, std::complex<Real>* out)> queue;
  std::size_t workspace_bytes = 0;
};

/// The library's default plan, with its default workspace.
template <class Real>
Contender<Real> ours(const Gpu& gpu, const Problem& problem);

/// The low stages in shared memory, then one launch for each high stage.
template <class Real>
Contender<Real> textbook(const Gpu& gpu, const Problem& problem);

template <class Real>
Contender<Real> cufft(const Gpu& gpu, const Problem& problem);

/// For the columns of a dense matrix, out of place: a transpose, cuFFT on rows, and a transpose.
Contender<float> cufft_transposed(const Gpu& gpu, const Problem& problem);

}  // namespace stagefft::bench
