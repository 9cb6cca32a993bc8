#pragma once

#include <cufftXt.h>

#include <cstdint>
#include <vector>

#include "bench/gpu/gpu.hpp"

namespace stagefft::bench {

/// A device function that cuFFT links into its kernels, in place of their loads or their stores.
struct Callback {
  cufftXtCallbackType type;
  /// cuFFT mangles the name itself, so the function must not be extern "C".
  const char* name;
  /// CUDA source that defines the function. It may use `length`, the length of the transform.
  const char* source;
  /// The device pointer that the function receives as `info`.
  void* info = nullptr;
};

struct Rows {
  std::int64_t count;
  /// For a real transform, this is the length of the real rows.
  std::int64_t length;
  cudaDataType in = CUDA_C_32F;
  cudaDataType out = CUDA_C_32F;
};

/// A cuFFT plan for dense rows, through the extended interface that has fp16 and LTO callbacks.
class CufftRows {
 public:
  /// Throws std::runtime_error if NVRTC or cuFFT fails.
  CufftRows(const Gpu& gpu, const Rows& rows, std::vector<Callback> callbacks = {});
  CufftRows(const CufftRows&) = delete;
  CufftRows& operator=(const CufftRows&) = delete;
  ~CufftRows();

  // These queue the transform on the GPU's stream. Only complex-to-real overwrites its input.
  void forward(void* in, void* out) const;
  void inverse(void* in, void* out) const;

 private:
  void plan(const Gpu& gpu, const Rows& rows);

  cufftHandle handle_ = 0;
  // cuFFT is given pointers into these two.
  std::vector<Callback> callbacks_;
  std::vector<std::vector<char>> callback_code_;
};

}  // namespace stagefft::bench
