// The kernels that make input and check results, and the transpose that one contender uses.

#pragma once

#include <cuda_runtime_api.h>

#include <complex>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/common/scalars.hpp"

namespace stagefft::bench {

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
  }
}

// Each of these takes device pointers, and queues one kernel on the stream.

/// Writes noise that is uniform in [-1, 1), and the same every time. A GPU draws more power on such
/// data than on zeros. int8 noise covers the type's range. fp16 noise has magnitudes from 1/2 to 1,
/// so that none is subnormal and a transform of 2^24 points stays finite.
void fill_with_noise(Scalars scalars, void* data, cudaStream_t stream);

/// Writes fp32 or fp64 noise with the symmetry of the half spectra of real signals. The spectra are
/// contiguous, and each signal has these `lengths`, of which there are at most three.
void fill_with_hermitian_noise(Scalars scalars, void* data,
                               const std::vector<std::int64_t>& lengths, cudaStream_t stream);

struct SquaredNorms {
  double difference = 0;
  double expected = 0;
};

/// Adds |actual - expected|^2 and |expected|^2 to `norms`. A NaN anywhere reaches the sums. The two
/// arrays must have the same type, or else `actual` must be fp16 and `expected` fp32.
void add_squared_norms(Scalars scalars, const void* actual, Scalar expected_type,
                       const void* expected, SquaredNorms* norms, cudaStream_t stream);

/// Transposes a dense matrix of 2^row_bits by 2^column_bits elements, at least 4096 in all.
void transpose(const std::complex<float>* in, std::complex<float>* out, int row_bits,
               int column_bits, cudaStream_t stream);

}  // namespace stagefft::bench
