#pragma once

#include <cuda_runtime_api.h>

#include <complex>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace stagefft::bench {

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(status));
  }
}

// Each of these takes device pointers, and queues one kernel on the stream.

/// Both parts uniform in [-1, 1). A GPU draws more power on such data than on zeros.
template <class Real>
void fill_with_noise(std::complex<Real>* data, std::size_t size, cudaStream_t stream);

struct SquaredNorms {
  double difference = 0;
  double expected = 0;
};

/// Adds |actual - expected|^2 and |expected|^2 to `norms`. A NaN anywhere reaches the sums.
template <class Real>
void add_squared_norms(const std::complex<Real>* actual, const std::complex<Real>* expected,
                       std::size_t size, SquaredNorms* norms, cudaStream_t stream);

/// Of a dense matrix of 2^row_bits by 2^column_bits elements, at least 4096 in all.
void transpose(const std::complex<float>* in, std::complex<float>* out, int row_bits,
               int column_bits, cudaStream_t stream);

}  // namespace stagefft::bench
