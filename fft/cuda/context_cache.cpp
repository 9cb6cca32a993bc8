#include "fft/cuda/context_cache.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace stagefft::cuda {
namespace {

gpu::LoadedKernel load(const gpu::Kernel& kernel, const Binary& binary, ContextId context) {
  const Driver& cu = driver();
  CUmodule module = nullptr;
  check(cu.module_load_data(&module, binary.code.data()), "cannot load a kernel");
  std::unique_ptr<CUmod_st, PFN_cuModuleUnload_v2000> owner(module, cu.module_unload);
  // This also loads the code now. A lazy load at the first launch could wait for other streams.
  CUfunction function = nullptr;
  check(cu.module_get_function(&function, module, binary.symbol.c_str()), "cannot find a kernel");
  check(cu.func_set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              kernel.shape.shared_bytes),
        "cannot give a kernel ", kernel.shape.shared_bytes, " bytes of shared memory");
  int local_bytes = 0;
  check(cu.func_get_attribute(&local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function),
        "cannot inspect a kernel");
  std::ignore = owner.release();
  return {.handle = function, .context = context, .shape = kernel.shape, .spills = local_bytes > 0};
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
  std::unique_lock lock(mutex_);
  auto& known = kernels_[compiler.target().architecture];
  std::map<std::string, Job> missing;
  for (const gpu::Kernel& kernel : wanted) {
    if (!known.contains(kernel.key())) missing.emplace(kernel.key(), Job{&kernel});
  }

  lock.unlock();
  compile_all(missing, compiler);  // unlocked, so other threads can plan meanwhile
  lock.lock();

  std::vector<gpu::LoadedKernel> loaded;
  for (const gpu::Kernel& kernel : wanted) {
    if (!known.contains(kernel.key())) {
      known.emplace(kernel.key(), load(kernel, missing.at(kernel.key()).binary, context_));
    }
    loaded.push_back(known.at(kernel.key()));
  }
  return loaded;
}

const void* ContextCache::table(const gpu::RootTable& table) {
  const std::scoped_lock lock(mutex_);
  if (!tables_.contains(table)) {
    const std::vector<std::byte> contents = table.contents();
    auto memory = std::make_unique<const GpuMemory>(gpu_, contents.size());
    // On a stream of its own, the copy waits for no other work.
    copy(gpu_, memory->address(), contents.data(), contents.size(), make_stream().get(),
         Destination::unused);
    tables_.emplace(table, std::move(memory));
  }
  return tables_.at(table)->address();
}

std::shared_ptr<const gpu::Pool> ContextCache::pool() {
  const std::scoped_lock lock(mutex_);
  if (!pool_) {
    const bool has_pools = gpu_.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0;
    pool_ = has_pools ? make_driver_pool(gpu_) : make_event_pool(gpu_);
  }
  return pool_->hold();
}

}  // namespace stagefft::cuda
