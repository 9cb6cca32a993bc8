#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "fft/gpu/runtime.hpp"

namespace stagefft::cuda {

/// A CUDA memory pool of the library's own, so the settings of the caller's pools do not change.
class Pool final : public gpu::Pool {
 public:
  explicit Pool(int ordinal);

  [[nodiscard]] void* acquire(std::size_t bytes, Stream stream) const override;
  void release(void* memory, Stream stream) const noexcept override;

 private:
  int ordinal_;
  /// CUDA delays the destruction until queued work has freed its memory.
  std::unique_ptr<CUmemPoolHandle_st, decltype(&cudaMemPoolDestroy)> pool_{nullptr,
                                                                           cudaMemPoolDestroy};
};

}  // namespace stagefft::cuda
