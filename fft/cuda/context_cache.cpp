#include "fft/cuda/context_cache.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <thread>

namespace stagefft::cuda {
namespace {

std::shared_ptr<const gpu::LoadedKernel> load(const gpu::Kernel& kernel, const Binary& binary,
                                              ContextId context) {
  const Driver& cu = driver();
  CUmodule module = nullptr;
  check(cu.module_load_data(&module, binary.code.data()), "cannot load a kernel");
  const std::shared_ptr<CUmod_st> owner(module, cu.module_unload);
  // This also loads the code now. A lazy load at the first launch could wait for other streams.
  CUfunction function = nullptr;
  check(cu.module_get_function(&function, module, binary.symbol.c_str()), "cannot find a kernel");
  check(cu.func_set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              kernel.shape.shared_bytes),
        "cannot give a kernel ", kernel.shape.shared_bytes, " bytes of shared memory");
  if (kernel.shape.blocks_per_cluster > 1) {  // or else 8 would be the most
    check(cu.func_set_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
          "cannot allow large clusters");
  }
  int local_bytes = 0;
  check(cu.func_get_attribute(&local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function),
        "cannot inspect a kernel");
  return std::make_shared<const gpu::LoadedKernel>(gpu::LoadedKernel{.handle = function,
                                                                     .context = context,
                                                                     .shape = kernel.shape,
                                                                     .spilled_bytes = local_bytes,
                                                                     .owner = owner});
}

struct Job {
  const gpu::Kernel* kernel;
  Binary binary{};
};

/// Fills in each kernel's binary, on up to one thread for each core.
void compile_all(std::map<std::string, Job>& jobs, const Compiler& compiler) {
  if (jobs.empty()) return;
  const gpu::DiskCache disk = gpu::DiskCache::of_user();
  std::atomic<std::ptrdiff_t> next = 0;
  std::vector<std::future<void>> workers(
      std::min<std::size_t>(jobs.size(), std::max(std::thread::hardware_concurrency(), 1U)));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async | std::launch::deferred, [&] {
      for (auto index = next++; index < std::ssize(jobs); index = next++) {
        Job& job = std::next(jobs.begin(), index)->second;
        job.binary = compiler.compile(*job.kernel, disk);
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace

ContextCache& ContextCache::of(const Gpu& gpu, ContextId context) {
  struct Registry {
    std::mutex mutex;
    std::map<ContextId, ContextCache> caches;
  };
  static Registry& registry = *new Registry;
  const std::scoped_lock lock(registry.mutex);
  return registry.caches.try_emplace(context, gpu, context).first->second;
}

std::vector<gpu::LoadedKernel> ContextCache::kernels(std::span<const gpu::Kernel> wanted,
                                                     const Compiler& compiler) {
  const auto key_of = [&](const gpu::Kernel& kernel) {
    return std::pair(compiler.target().architecture, kernel.key());
  };
  // Those that are found are held from the start, so that no other thread can release them.
  std::vector<std::shared_ptr<const gpu::LoadedKernel>> held;
  std::map<std::string, Job> missing;
  std::unique_lock lock(mutex_);
  for (const gpu::Kernel& kernel : wanted) {
    if (!held.emplace_back(kernels_.find(key_of(kernel))))
      missing.emplace(kernel.key(), Job{&kernel});
  }
  lock.unlock();
  if (!missing.empty()) trim();
  compile_all(missing, compiler);  // unlocked, so other threads can plan meanwhile

  lock.lock();
  std::vector<gpu::LoadedKernel> loaded;
  for (const gpu::Kernel& kernel : wanted) {
    auto shared = kernels_.find(key_of(kernel));
    if (!shared) {
      const Binary& binary = missing.at(kernel.key()).binary;
      shared = kernels_.add(key_of(kernel), load(kernel, binary, context_), binary.code.size());
    }
    loaded.emplace_back(*shared).owner = shared;
  }
  return loaded;
}

std::shared_ptr<const void> ContextCache::table(const gpu::RootTable& table) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<const GpuMemory> memory = tables_.find(table);
  if (!memory) {
    const std::vector<std::byte> contents = table.contents();
    memory = std::make_shared<const GpuMemory>(gpu_, contents.size());
    // On a stream of its own, the copy waits for no other work.
    copy(gpu_, memory->address(), contents.data(), contents.size(), make_stream().get(),
         Destination::unused);
    constexpr std::size_t overhead = 4096;  // of an allocation, on the host and the GPU
    tables_.add(table, memory, contents.size() + overhead);
    lock.unlock();
    trim();
  }
  return {memory, memory->address()};
}

void ContextCache::trim() {
  std::unique_lock lock(mutex_);
  const auto kernels = kernels_.trim(most_unused_bytes);
  const auto tables = tables_.trim(most_unused_bytes);
  lock.unlock();
  // A plan may have been destroyed with its work still queued.
  if (!kernels.empty()) wait_for_gpu(gpu_);
}

std::shared_ptr<const stagefft::Pool> ContextCache::pool() {
  const std::scoped_lock lock(mutex_);
  if (!pool_) {
    const bool has_pools = gpu_.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0;
    pool_ = has_pools ? make_driver_pool(gpu_) : make_event_pool(gpu_);
  }
  return pool_->hold();
}

}  // namespace stagefft::cuda
