#include "fft/cuda/pool.hpp"

#include <cstdint>

#include "fft/cuda/calls.hpp"

namespace stagefft::cuda {

Pool::Pool(const Gpu& gpu) : gpu_(gpu) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = gpu.ordinal;
  check(cudaMemPoolCreate(&pool_, &properties), "cannot create a memory pool");
  // Otherwise a stream could be made to wait for another stream's workspace.
  int allow = 0;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &allow),
        "cannot set up a memory pool");
}

std::shared_ptr<const gpu::Pool> Pool::hold() {
  {
    const std::scoped_lock lock(mutex_);
    std::uint64_t keep = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
          "cannot set up a memory pool");
    ++holders_;
  }
  return {this, [](Pool* pool) { pool->let_go(); }};
}

/// What queued work still uses goes back at the next synchronisation after it.
void Pool::let_go() noexcept {
  const std::scoped_lock lock(mutex_);
  if (--holders_ > 0) return;
  const DeviceScope scope(gpu_);
  const RelaxedCapture relaxed;
  std::uint64_t keep = 0;
  cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep);
  cudaMemPoolTrimTo(pool_, keep);
}

void* Pool::acquire(std::size_t bytes, Stream stream) const {
  const DeviceScope scope(gpu_);
  const RelaxedCapture relaxed;
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream), "cannot allocate ", bytes,
        " bytes of workspace on GPU ", gpu_.ordinal);
  return memory;
}

void Pool::release(void* memory, Stream stream) const noexcept {
  const DeviceScope scope(gpu_);
  const RelaxedCapture relaxed;
  cudaFreeAsync(memory, stream);
}

}  // namespace stagefft::cuda
