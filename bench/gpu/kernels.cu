#include "bench/gpu/kernels.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>

namespace stagefft::bench {
namespace {

constexpr int block_threads = 512;
/// The kernels with grid-stride loops run this many blocks, which is enough to fill any GPU.
constexpr int grid_blocks = 1024;
constexpr std::size_t grid_threads = std::size_t{grid_blocks} * block_threads;

__device__ std::size_t grid_thread() { return (blockIdx.x * block_threads) + threadIdx.x; }

template <class Real>
__device__ Real noise(std::size_t index) {
  std::uint64_t bits = index + 1;
  for (int round = 0; round < 3; ++round) {
    bits *= 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio
    bits ^= bits >> 32;
  }
  return static_cast<Real>(static_cast<std::int64_t>(bits)) * Real{0x1p-63};
}

template <>
__device__ std::int8_t noise(std::size_t index) {
  return static_cast<std::int8_t>(127.99F * noise<float>(index));
}

template <>
__device__ __half noise(std::size_t index) {
  const float uniform = noise<float>(index);
  return __float2half((uniform + copysignf(1, uniform)) / 2);
}

template <>
__device__ __nv_bfloat16 noise(std::size_t index) {
  return __float2bfloat16(noise<float>(index));
}

template <class Real>
__global__ void noise_kernel(Real* parts, std::size_t size) {
  for (std::size_t index = grid_thread(); index < size; index += grid_threads) {
    parts[index] = noise<Real>(index);
  }
}

/// The lengths of a real signal. A signal with fewer than three axes has leading lengths of 1.
struct SignalShape {
  std::size_t planes;
  std::size_t rows;
  std::size_t columns;
};

/// Rows are numbered through the whole batch. For the row at frequencies (p, r) of a spectrum, this
/// returns the row at (-p, -r) of the same spectrum.
__device__ std::size_t mirror_row(std::size_t row, SignalShape shape) {
  const std::size_t r = row % shape.rows;
  const std::size_t p = row / shape.rows % shape.planes;
  const std::size_t first = row - (p * shape.rows) - r;
  return first + ((shape.planes - p) % shape.planes * shape.rows) + ((shape.rows - r) % shape.rows);
}

/// Only the points in columns 0 and N/2 have their conjugates inside the half spectrum. Such a pair
/// takes the noise of its earlier point, and a point that is its own conjugate is real.
template <class Real>
__global__ void hermitian_noise_kernel(Real* parts, std::size_t points, SignalShape shape) {
  const std::size_t width = (shape.columns / 2) + 1;
  for (std::size_t point = grid_thread(); point < points; point += grid_threads) {
    const std::size_t column = point % width;
    std::size_t source = point;
    Real sign = 1;
    if (column == 0 || 2 * column == shape.columns) {
      const std::size_t mirror = (mirror_row(point / width, shape) * width) + column;
      if (mirror <= point) {
        source = mirror;
        sign = mirror == point ? 0 : -1;
      }
    }
    parts[2 * point] = noise<Real>(2 * source);
    parts[(2 * point) + 1] = sign * noise<Real>((2 * source) + 1);
  }
}

__device__ void add_across_warp(double* total, double value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(~0U, value, distance);
  }
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

__device__ double widen(double value) { return value; }
__device__ double widen(float value) { return value; }
__device__ double widen(std::int8_t value) { return value; }
__device__ double widen(__half value) { return __half2float(value); }
__device__ double widen(__nv_bfloat16 value) { return __bfloat162float(value); }

template <class Actual, class Expected>
__global__ void norms_kernel(const Actual* actual, const Expected* expected, std::size_t size,
                             SquaredNorms* norms) {
  SquaredNorms own;
  for (std::size_t index = grid_thread(); index < size; index += grid_threads) {
    const double value = widen(expected[index]);
    const double difference = widen(actual[index]) - value;
    own.difference += difference * difference;
    own.expected += value * value;
  }
  add_across_warp(&norms->difference, own.difference);
  add_across_warp(&norms->expected, own.expected);
}

constexpr int tile_bits = 12;
constexpr int tile_size = 1 << tile_bits;

/// A block moves a tile of 2^height_bits rows through shared memory, reading along its rows and
/// writing along its columns.
__global__ void __launch_bounds__(block_threads)
    transpose_kernel(const float2* __restrict__ in, float2* __restrict__ out, int row_bits,
                     int column_bits, int height_bits) {
  const int width_bits = tile_bits - height_bits;
  const std::size_t first = std::size_t{blockIdx.x} << width_bits;
  const std::size_t top = first >> column_bits << height_bits;
  const std::size_t left = first & ((std::size_t{1} << column_bits) - 1);

  // Padding after each row, or each 16 elements of narrower rows, spreads the 16 accesses of a half
  // warp over all the banks, along rows and along columns.
  __shared__ float2 tile[tile_size + (tile_size / 16)];
  const auto slot = [&](int row, int column) {
    const int index = (row << width_bits) + column;
    return index + ((index >> max(width_bits, 4)) * max(16 >> height_bits, 1));
  };

#pragma unroll
  for (int step = 0; step < tile_size; step += block_threads) {
    const int index = step + static_cast<int>(threadIdx.x);
    const int row = index >> width_bits;
    const int column = index & ((1 << width_bits) - 1);
    tile[slot(row, column)] = in[((top + row) << column_bits) + left + column];
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < tile_size; step += block_threads) {
    const int index = step + static_cast<int>(threadIdx.x);
    const int column = index >> height_bits;
    const int row = index & ((1 << height_bits) - 1);
    out[((left + column) << row_bits) + top + row] = tile[slot(row, column)];
  }
}

/// Calls `launch` with a value of the scalar's type.
template <class Launch>
void with_type(Scalar type, const Launch& launch) {
  switch (type) {
    case Scalar::int8:
      return launch(std::int8_t{});
    case Scalar::fp16:
      return launch(__half{});
    case Scalar::bf16:
      return launch(__nv_bfloat16{});
    case Scalar::fp32:
      return launch(float{});
    case Scalar::fp64:
      return launch(double{});
    case Scalar::int16:
      throw std::logic_error("the benchmark has no kernels for int16");
  }
}

}  // namespace

void fill_with_noise(Scalars scalars, void* data, cudaStream_t stream) {
  with_type(scalars.type, [&]<class Type>(Type) {
    noise_kernel<<<grid_blocks, block_threads, 0, stream>>>(static_cast<Type*>(data),
                                                            scalars.bytes() / sizeof(Type));
  });
  check(cudaGetLastError(), "noise_kernel");
}

void fill_with_hermitian_noise(Scalars scalars, void* data,
                               const std::vector<std::int64_t>& lengths, cudaStream_t stream) {
  if (lengths.size() > 3) throw std::logic_error("Hermitian noise has at most three axes");
  std::size_t padded[3] = {1, 1, 1};
  std::copy_backward(lengths.begin(), lengths.end(), padded + 3);
  const SignalShape shape{padded[0], padded[1], padded[2]};
  const auto launch = [&]<class Real>(Real) {
    hermitian_noise_kernel<<<grid_blocks, block_threads, 0, stream>>>(
        static_cast<Real*>(data), scalars.bytes() / (2 * sizeof(Real)), shape);
  };
  if (scalars.type == Scalar::fp32) {
    launch(float{});
  } else {
    launch(double{});
  }
  check(cudaGetLastError(), "hermitian_noise_kernel");
}

void add_squared_norms(Scalars scalars, const void* actual, Scalar expected_type,
                       const void* expected, SquaredNorms* norms, cudaStream_t stream) {
  const auto launch = [&]<class Actual, class Expected>(Actual, Expected) {
    norms_kernel<<<grid_blocks, block_threads, 0, stream>>>(
        static_cast<const Actual*>(actual), static_cast<const Expected*>(expected),
        scalars.bytes() / sizeof(Actual), norms);
  };
  if (scalars.type == expected_type) {
    with_type(expected_type, [&](auto value) { launch(value, value); });
  } else if (scalars.type == Scalar::fp16 && expected_type == Scalar::fp32) {
    launch(__half{}, float{});
  } else {
    throw std::logic_error("no kernel compares these two types");
  }
  check(cudaGetLastError(), "norms_kernel");
}

void transpose(const std::complex<float>* in, std::complex<float>* out, int row_bits,
               int column_bits, cudaStream_t stream) {
  // Tiles are square, unless the matrix is too short or too narrow for that.
  const int height_bits = std::clamp(tile_bits / 2, tile_bits - column_bits, row_bits);
  const unsigned tiles = 1U << (row_bits + column_bits - tile_bits);
  transpose_kernel<<<tiles, block_threads, 0, stream>>>(reinterpret_cast<const float2*>(in),
                                                        reinterpret_cast<float2*>(out), row_bits,
                                                        column_bits, height_bits);
  check(cudaGetLastError(), "transpose_kernel");
}

}  // namespace stagefft::bench
