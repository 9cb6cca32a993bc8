#include "fft/cuda/cache.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "fft/cuda/calls.hpp"
#include "fft/cuda/compiler.hpp"

namespace stagefft::cuda {
namespace {

gpu::LoadedKernel load(const gpu::Kernel& kernel, const Binary& binary, Target target) {
  const std::vector<char>& code = target.through_ptx ? binary.ptx : binary.cubin;
  cudaLibrary_t handle = nullptr;
  check(cudaLibraryLoadData(&handle, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "cannot load a kernel");
  std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)> library(handle, cudaLibraryUnload);
  cudaKernel_t function = nullptr;
  check(cudaLibraryGetKernel(&function, handle, binary.symbol.c_str()), "cannot find a kernel");
  // This also loads the code now. A lazy load at the first launch could wait for other streams.
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             kernel.shape.shared_bytes),
        "cannot give a kernel ", kernel.shape.shared_bytes, " bytes of shared memory");
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, function), "cannot inspect a kernel");
  CUfunction in_context = nullptr;
  check(driver().kernel_function(&in_context, function), "cannot load a kernel");
  std::ignore = library.release();
  return {.handle = in_context,
          .context = current_context(),
          .shape = kernel.shape,
          .spills = attributes.localSizeBytes > 0};
}

struct Job {
  const gpu::Kernel* kernel;
  Binary binary{};
};

/// Fills in each kernel's binary, on up to one thread for each core.
void compile_all(std::map<std::string, Job>& jobs, int architecture) {
  std::atomic<std::ptrdiff_t> next = 0;
  std::vector<std::future<void>> workers(
      std::min<std::size_t>(jobs.size(), std::max(std::thread::hardware_concurrency(), 1U)));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async | std::launch::deferred, [&] {
      for (auto index = next++; index < std::ssize(jobs); index = next++) {
        Job& job = std::next(jobs.begin(), index)->second;
        job.binary = compile(*job.kernel, architecture);
      }
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

/// Uses a stream of its own, so it waits for no other, and the data is there for all on return.
const void* upload(const std::vector<std::byte>& contents) {
  const auto stream = private_stream();
  void* address = nullptr;
  check(cudaMalloc(&address, contents.size()), "cannot allocate ", contents.size(),
        " bytes for twiddles");
  std::unique_ptr<void, decltype(&cudaFree)> memory(address, cudaFree);
  check(cudaMemcpyAsync(address, contents.data(), contents.size(), cudaMemcpyHostToDevice,
                        stream.get()),
        "cannot copy twiddles");
  check(cudaStreamSynchronize(stream.get()), "cannot copy twiddles");
  return memory.release();
}

}  // namespace

Cache& Cache::current() {
  struct Registry {
    std::mutex mutex;
    std::map<unsigned long long, Cache> caches;
  };
  static Registry& registry = *new Registry;
  check(cudaFree(nullptr), "cannot start CUDA");  // anew, after a reset
  const unsigned long long id = current_context();
  const std::scoped_lock lock(registry.mutex);
  return registry.caches[id];
}

std::vector<gpu::LoadedKernel> Cache::kernels(std::span<const gpu::Kernel> wanted, Target target) {
  std::unique_lock lock(mutex_);
  auto& known = kernels_[target.architecture];
  std::map<std::string, Job> missing;
  for (const gpu::Kernel& kernel : wanted) {
    if (!known.contains(kernel.key())) missing.emplace(kernel.key(), Job{&kernel});
  }

  lock.unlock();
  compile_all(missing, target.architecture);  // while other threads plan
  lock.lock();

  std::vector<gpu::LoadedKernel> loaded;
  for (const gpu::Kernel& kernel : wanted) {
    if (!known.contains(kernel.key())) {
      known.emplace(kernel.key(), load(kernel, missing.at(kernel.key()).binary, target));
    }
    loaded.push_back(known.at(kernel.key()));
  }
  return loaded;
}

const void* Cache::table(const gpu::RootTable& table) {
  const std::scoped_lock lock(mutex_);
  if (!tables_.contains(table)) tables_.emplace(table, upload(table.contents()));
  return tables_.at(table);
}

std::shared_ptr<const gpu::Pool> Cache::pool(const Gpu& gpu) {
  const std::scoped_lock lock(mutex_);
  if (!pool_) pool_.emplace(gpu);
  return pool_->hold();
}

}  // namespace stagefft::cuda
