#include "fft/cuda/pool.hpp"

#include <bit>
#include <cstdint>

namespace stagefft::cuda {
namespace {

class DriverPool final : public Pool {
 public:
  explicit DriverPool(const Gpu& gpu) : gpu_(gpu) {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = gpu.device;
    check(driver().mem_pool_create(&pool_, &properties), "cannot create a memory pool");
    // Otherwise a stream could be made to wait for another stream's workspace.
    check(set(CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, 0), "cannot set up a memory pool");
  }

  [[nodiscard]] void* acquire(std::size_t bytes, Stream stream) const override {
    const ContextScope scope(gpu_);
    const RelaxedCapture relaxed;
    CUdeviceptr address = 0;
    check(driver().mem_alloc_from_pool_async(&address, bytes, pool_, stream), "cannot allocate ",
          bytes, " bytes of workspace on GPU ", gpu_.ordinal);
    return std::bit_cast<void*>(address);
  }

  void release(void* memory, Stream stream) const override {
    const ContextScope scope(gpu_);
    const RelaxedCapture relaxed;
    driver().mem_free_async(address_of(memory), stream);
  }

 private:
  CUresult set(CUmemPool_attribute attribute, auto value) noexcept {
    return driver().mem_pool_set_attribute(pool_, attribute, &value);
  }

  void keep_memory() override {
    check(set(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, UINT64_MAX), "cannot set up a memory pool");
  }

  /// A pool belongs to the GPU, so this needs no context. Memory that queued work still uses is
  /// given back at the first synchronisation after that work.
  void give_memory_back() noexcept override {
    const RelaxedCapture relaxed;
    set(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, std::uint64_t{0});
    driver().mem_pool_trim_to(pool_, 0);
  }

  Gpu gpu_;
  CUmemoryPool pool_ = nullptr;
};

}  // namespace

std::shared_ptr<const stagefft::Pool> Pool::hold() {
  {
    const std::scoped_lock lock(mutex_);
    keep_memory();
    ++holders_;
  }
  return {this, [](Pool* pool) {
            const std::scoped_lock lock(pool->mutex_);
            if (--pool->holders_ == 0) pool->give_memory_back();
          }};
}

std::unique_ptr<Pool> make_driver_pool(const Gpu& gpu) { return std::make_unique<DriverPool>(gpu); }

}  // namespace stagefft::cuda
