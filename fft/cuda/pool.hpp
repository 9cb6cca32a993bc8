#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <mutex>

#include "fft/cuda/calls.hpp"
#include "fft/gpu/runtime.hpp"

namespace stagefft::cuda {

/// A CUDA memory pool of the library's own, so the settings of the caller's pools do not change.
/// The handle is never destroyed, since work that uses it may outlive every plan.
class Pool final : public gpu::Pool {
 public:
  explicit Pool(const Gpu& gpu);

  /// The pool keeps its memory while any such pointer lives, and then gives it back.
  [[nodiscard]] std::shared_ptr<const gpu::Pool> hold();

  [[nodiscard]] void* acquire(std::size_t bytes, Stream stream) const override;
  void release(void* memory, Stream stream) const noexcept override;

 private:
  void let_go() noexcept;

  Gpu gpu_;
  cudaMemPool_t pool_ = nullptr;
  std::mutex mutex_;
  int holders_ = 0;
};

}  // namespace stagefft::cuda
