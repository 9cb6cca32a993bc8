// The LTO callbacks that fuse a baseline's element-wise work into cuFFT. Every array has fewer than
// 2^32 elements, so they index in 32 bits.

#pragma once

#include "bench/gpu/cufft_rows.hpp"

namespace stagefft::bench {

/// Multiplies by `response`, which has one complex number for each point of a row.
inline Callback multiply_on_load(void* response) {
  return {CUFFT_CB_LD_COMPLEX, "multiply_on_load", R"(
__device__ float2 multiply_on_load(void* in, unsigned long long offset, void* info, void*) {
  const unsigned index = static_cast<unsigned>(offset);
  const float2 value = static_cast<const float2*>(in)[index];
  const float2 factor = __ldg(static_cast<const float2*>(info) + index % length);
  return {value.x * factor.x - value.y * factor.y, value.x * factor.y + value.y * factor.x};
})",
          response};
}

inline Callback multiply_on_store(void* response) {
  return {CUFFT_CB_ST_COMPLEX, "multiply_on_store", R"(
__device__ void multiply_on_store(void* out, unsigned long long offset, float2 value, void* info,
                                  void*) {
  const unsigned index = static_cast<unsigned>(offset);
  const float2 factor = __ldg(static_cast<const float2*>(info) + index % length);
  static_cast<float2*>(out)[index] = {value.x * factor.x - value.y * factor.y,
                                      value.x * factor.y + value.y * factor.x};
})",
          response};
}

/// Presents complex int8 of shape [][length][2] as complex floats of shape [][2][length].
inline Callback separate_on_load() {
  return {CUFFT_CB_LD_COMPLEX, "separate_on_load", R"(
__device__ float2 separate_on_load(void* in, unsigned long long offset, void*, void*) {
  const unsigned index = static_cast<unsigned>(offset);
  const unsigned first = index / (2 * length) * (2 * length);
  const unsigned polarisation = index / length % 2;
  const char2 sample = __ldg(static_cast<const char2*>(in) +
                             (first + 2 * (index % length) + polarisation));
  return {static_cast<float>(sample.x), static_cast<float>(sample.y)};
})"};
}

/// Writes floats to `powers`, and nothing to the transform's output.
inline Callback power_on_store(void* powers) {
  return {CUFFT_CB_ST_COMPLEX, "power_on_store", R"(
__device__ void power_on_store(void*, unsigned long long offset, float2 value, void* info, void*) {
  static_cast<float*>(info)[static_cast<unsigned>(offset)] = value.x * value.x + value.y * value.y;
})",
          powers};
}

}  // namespace stagefft::bench
