#include "bench/gpu/elementwise.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>

#include "bench/gpu/kernels.hpp"

namespace stagefft::bench {
namespace {

constexpr unsigned block_threads = 256;
/// An item is the vector that a thread loads or stores at once. A thread loads this many before it
/// stores any, to keep enough bytes in flight.
constexpr unsigned thread_items = 4;
constexpr unsigned block_items = block_threads * thread_items;

unsigned narrow(std::int64_t value) { return static_cast<unsigned>(value); }
unsigned blocks_for(std::int64_t items, unsigned each) { return narrow((items + each - 1) / each); }

/// Calls `store(index, in[index])` for this block's share of `size` items.
template <class Item, class Store>
__device__ void for_each_item(const Item* __restrict__ in, unsigned size, const Store& store) {
  const unsigned first = (blockIdx.x * block_items) + threadIdx.x;
  Item items[thread_items];
#pragma unroll
  for (unsigned step = 0; step < thread_items; ++step) {
    const unsigned index = first + (step * block_threads);
    if (index < size) items[step] = in[index];
  }
#pragma unroll
  for (unsigned step = 0; step < thread_items; ++step) {
    const unsigned index = first + (step * block_threads);
    if (index < size) store(index, items[step]);
  }
}

// A conversion takes items that are 16 bytes in the wider of its two types. A warp's loads and its
// stores are then both contiguous.

template <class Item>
__device__ Item unchanged(Item item) {
  return item;
}

__device__ float4 from_bf16(uint2 item) {
  constexpr unsigned high = 0xffff0000;
  return {__uint_as_float(item.x << 16), __uint_as_float(item.x & high),
          __uint_as_float(item.y << 16), __uint_as_float(item.y & high)};
}

__device__ unsigned pack_bf16(float low, float high) {
  const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
  return pair.x | (unsigned{pair.y} << 16);
}

__device__ uint2 to_bf16(float4 item) {
  return {pack_bf16(item.x, item.y), pack_bf16(item.z, item.w)};
}

__device__ float4 from_fp16(ushort4 item) {
  const auto widen = [](unsigned short bits) { return __half2float(__ushort_as_half(bits)); };
  return {widen(item.x), widen(item.y), widen(item.z), widen(item.w)};
}

__device__ float2 powers_of(float4 item) {
  return {(item.x * item.x) + (item.y * item.y), (item.z * item.z) + (item.w * item.w)};
}

template <class In, class Out, Out (*convert)(In)>
__global__ void rows_kernel(const In* __restrict__ in, Out* __restrict__ out, unsigned width,
                            unsigned in_pitch, unsigned out_pitch) {
  Out* const row = out + (blockIdx.y * out_pitch);
  for_each_item(in + (blockIdx.y * in_pitch), width,
                [&](unsigned index, In item) { row[index] = convert(item); });
}

/// `elements` is the number of array elements in one item.
template <class In, class Out, Out (*convert)(In)>
void convert_rows(const void* in, void* out, const RowCopy& rows, int elements,
                  cudaStream_t stream) {
  const dim3 grid(blocks_for(rows.width / elements, block_items), narrow(rows.count));
  rows_kernel<In, Out, convert><<<grid, block_threads, 0, stream>>>(
      static_cast<const In*>(in), static_cast<Out*>(out), narrow(rows.width / elements),
      narrow(rows.in_pitch / elements), narrow(rows.out_pitch / elements));
  check(cudaGetLastError(), "rows_kernel");
}

/// The data is cut into this many equal parts, and a thread takes one item from each. Those items
/// share their factors, so a response too long to stay in L2 adds little traffic.
constexpr unsigned multiply_parts = 8;

__global__ void multiply_kernel(float4* __restrict__ data, unsigned part_items,
                                const float4* __restrict__ response, unsigned period_mask) {
  const unsigned index = (blockIdx.x * block_threads) + threadIdx.x;
  if (index >= part_items) return;
  const float4 by = response[index & period_mask];
  float4 items[multiply_parts];
#pragma unroll
  for (unsigned part = 0; part < multiply_parts; ++part) {
    items[part] = data[(part * part_items) + index];
  }
#pragma unroll
  for (unsigned part = 0; part < multiply_parts; ++part) {
    const float4 item = items[part];
    data[(part * part_items) + index] = {
        (item.x * by.x) - (item.y * by.y), (item.x * by.y) + (item.y * by.x),
        (item.z * by.z) - (item.w * by.w), (item.z * by.w) + (item.w * by.z)};
  }
}

/// A block is as wide as a frame, and takes `thread_items` neighbouring frames of one clip.
__global__ void frames_kernel(const float4* __restrict__ in, float4* __restrict__ out,
                              const float4* __restrict__ window, unsigned clip_items,
                              unsigned frames, unsigned hop_items) {
  const float4 weights = window[threadIdx.x];
  const float4* const source = in + ((blockIdx.y * clip_items) + threadIdx.x);
  float4* const target = out + ((blockIdx.y * frames * blockDim.x) + threadIdx.x);
  const unsigned first = blockIdx.x * thread_items;
  float4 items[thread_items];
#pragma unroll
  for (unsigned step = 0; step < thread_items; ++step) {
    if (first + step < frames) items[step] = source[(first + step) * hop_items];
  }
#pragma unroll
  for (unsigned step = 0; step < thread_items; ++step) {
    if (first + step >= frames) return;
    const float4 item = items[step];
    target[(first + step) * blockDim.x] = {item.x * weights.x, item.y * weights.y,
                                           item.z * weights.z, item.w * weights.w};
  }
}

/// Converts the complex int8 in the low half of each word.
__device__ float4 from_int8(unsigned earlier, unsigned later) {
  const auto low_byte = [](unsigned word) {
    return static_cast<float>(static_cast<std::int8_t>(word));
  };
  return {low_byte(earlier), low_byte(earlier >> 8), low_byte(later), low_byte(later >> 8)};
}

/// An item of the input is two samples in time of both polarisations, and gives one to each row.
__global__ void separate_kernel(const uint2* __restrict__ in, float4* __restrict__ out,
                                unsigned size, unsigned row_items) {
  for_each_item(in, size, [&](unsigned index, uint2 item) {
    // Item i of input row r goes to item i of the output rows 2r and 2r + 1.
    const unsigned target = index + (index & ~(row_items - 1));
    out[target] = from_int8(item.x, item.y);
    out[target + row_items] = from_int8(item.x >> 16, item.y >> 16);
  });
}

/// A block sums `sum_width` columns of items over all of a channel's spectra, in `sum_slices`
/// interleaved slices.
constexpr unsigned sum_width = 32;
constexpr unsigned sum_slices = 16;

/// `bins` is the number of frequency bins in one item: 2 complex numbers, or 4 powers.
template <unsigned bins>
__global__ void __launch_bounds__(sum_width* sum_slices)
    sum_kernel(const float4* __restrict__ in, float* __restrict__ out, unsigned count,
               unsigned length, unsigned polarisations) {
  const unsigned pitch = polarisations * length / bins;
  const unsigned column = (blockIdx.x * sum_width) + threadIdx.x;
  const float4* const source = in + ((blockIdx.y * count * pitch) + column);
  float sums[bins] = {};
  for (unsigned first = threadIdx.y; first < count; first += thread_items * sum_slices) {
    float4 items[thread_items] = {};
#pragma unroll
    for (unsigned step = 0; step < thread_items; ++step) {
      const unsigned spectrum = first + (step * sum_slices);
      if (spectrum < count) items[step] = source[spectrum * pitch];
    }
#pragma unroll
    for (const float4& item : items) {
      if constexpr (bins == 2) {
        const float2 powers = powers_of(item);
        sums[0] += powers.x;
        sums[1] += powers.y;
      } else {
        sums[0] += item.x;
        sums[1] += item.y;
        sums[2] += item.z;
        sums[3] += item.w;
      }
    }
  }

  __shared__ float partial[sum_slices][bins][sum_width];
#pragma unroll
  for (unsigned bin = 0; bin < bins; ++bin) partial[threadIdx.y][bin][threadIdx.x] = sums[bin];
  __syncthreads();
  if (threadIdx.y >= bins) return;
  float total = 0;
  for (const auto& slice : partial) total += slice[threadIdx.y][threadIdx.x];
  // This counts over [polarisations][length], and the output is the other way round.
  const unsigned point = (column * bins) + threadIdx.y;
  out[(((blockIdx.y * length) + (point % length)) * polarisations) + (point / length)] = total;
}

template <unsigned bins>
void sum_spectra(const void* in, void* out, const Spectra& spectra, cudaStream_t stream) {
  const dim3 grid(narrow(spectra.polarisations * spectra.length / bins / sum_width),
                  narrow(spectra.channels));
  const dim3 block(sum_width, sum_slices);
  sum_kernel<bins><<<grid, block, 0, stream>>>(
      static_cast<const float4*>(in), static_cast<float*>(out), narrow(spectra.count),
      narrow(spectra.length), narrow(spectra.polarisations));
  check(cudaGetLastError(), "sum_kernel");
}

}  // namespace

void copy_complex_rows(const void* in, void* out, const RowCopy& rows, cudaStream_t stream) {
  if (rows.width % 2 == 0 && rows.in_pitch % 2 == 0 && rows.out_pitch % 2 == 0) {
    convert_rows<float4, float4, unchanged<float4>>(in, out, rows, 2, stream);
  } else {
    convert_rows<float2, float2, unchanged<float2>>(in, out, rows, 1, stream);
  }
}

void widen_bf16_rows(const void* in, void* out, const RowCopy& rows, cudaStream_t stream) {
  convert_rows<uint2, float4, from_bf16>(in, out, rows, 4, stream);
}

void narrow_to_bf16_rows(const void* in, void* out, const RowCopy& rows, cudaStream_t stream) {
  convert_rows<float4, uint2, to_bf16>(in, out, rows, 4, stream);
}

void widen_complex_fp16(const void* in, void* out, std::int64_t size, cudaStream_t stream) {
  convert_rows<ushort4, float4, from_fp16>(in, out, {1, size, size, size}, 2, stream);
}

void take_powers(const void* in, void* out, std::int64_t size, cudaStream_t stream) {
  convert_rows<float4, float2, powers_of>(in, out, {1, size, size, size}, 2, stream);
}

void multiply_in_place(void* data, std::int64_t size, const void* response, std::int64_t period,
                       cudaStream_t stream) {
  const unsigned part_items = narrow(size / 2 / multiply_parts);
  // A period that is not a power of two is a whole part, and then the mask changes no index.
  const unsigned period_mask = std::bit_ceil(narrow(period / 2)) - 1;
  multiply_kernel<<<blocks_for(part_items, block_threads), block_threads, 0, stream>>>(
      static_cast<float4*>(data), part_items, static_cast<const float4*>(response), period_mask);
  check(cudaGetLastError(), "multiply_kernel");
}

void cut_frames(const void* in, void* out, const void* window, const Framing& framing,
                cudaStream_t stream) {
  const dim3 grid(blocks_for(framing.frames, thread_items), narrow(framing.clips));
  frames_kernel<<<grid, narrow(framing.frame_length / 4), 0, stream>>>(
      static_cast<const float4*>(in), static_cast<float4*>(out), static_cast<const float4*>(window),
      narrow(framing.clip_length / 4), narrow(framing.frames), narrow(framing.hop / 4));
  check(cudaGetLastError(), "frames_kernel");
}

void separate_polarisations(const void* in, void* out, const Spectra& spectra,
                            cudaStream_t stream) {
  const unsigned items = narrow(spectra.size() / 4);
  separate_kernel<<<blocks_for(items, block_items), block_threads, 0, stream>>>(
      static_cast<const uint2*>(in), static_cast<float4*>(out), items, narrow(spectra.length / 2));
  check(cudaGetLastError(), "separate_kernel");
}

void take_and_sum_powers(const void* in, void* out, const Spectra& spectra, cudaStream_t stream) {
  sum_spectra<2>(in, out, spectra, stream);
}

void sum_powers(const void* in, void* out, const Spectra& spectra, cudaStream_t stream) {
  sum_spectra<4>(in, out, spectra, stream);
}

}  // namespace stagefft::bench
