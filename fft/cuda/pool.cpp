#include "fft/cuda/pool.hpp"

#include <cstdint>

#include "fft/cuda/calls.hpp"

namespace stagefft::cuda {

Pool::Pool(int ordinal) : ordinal_(ordinal) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = ordinal;
  cudaMemPool_t handle = nullptr;
  check(cudaMemPoolCreate(&handle, &properties), "cannot create a memory pool");
  pool_.reset(handle);

  std::uint64_t keep_all = UINT64_MAX;
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &keep_all),
        "cannot set up a memory pool");
  // Otherwise a stream could be made to wait for another stream's workspace.
  int allow = 0;
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolReuseAllowInternalDependencies, &allow),
        "cannot set up a memory pool");
}

void* Pool::acquire(std::size_t bytes, Stream stream) const {
  const DeviceScope scope(ordinal_);
  const RelaxedCapture relaxed;
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream), "cannot allocate ", bytes,
        " bytes of workspace on GPU ", ordinal_);
  return memory;
}

void Pool::release(void* memory, Stream stream) const noexcept {
  const DeviceScope scope(ordinal_);
  const RelaxedCapture relaxed;
  cudaFreeAsync(memory, stream);
}

}  // namespace stagefft::cuda
