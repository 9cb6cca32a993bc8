// Keeps what the library has loaded into each CUDA context, so that plans share it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "fft/cuda/compiler.hpp"
#include "fft/cuda/memory.hpp"
#include "fft/cuda/pool.hpp"
#include "fft/gpu/bounded_cache.hpp"
#include "fft/gpu/runtime.hpp"

namespace stagefft::cuda {

/// The kernels, tables and pool of one CUDA context, which must be current for every call. It is
/// never destroyed, so plans in static storage stay valid.
class ContextCache {
 public:
  /// How much is kept of the kernels that no plan or graph uses, and likewise of the tables. Only
  /// tests change it.
  static inline std::atomic<std::size_t> most_unused_bytes = 64 << 20;

  static ContextCache& of(const Gpu& gpu, ContextId context);
  ContextCache(const Gpu& gpu, ContextId context) : gpu_(gpu), context_(context) {}

  /// Kernels that are not loaded yet come from the disk cache, or are compiled in parallel.
  std::vector<gpu::LoadedKernel> kernels(std::span<const gpu::Kernel> wanted,
                                         const Compiler& compiler);
  std::shared_ptr<const void> table(const gpu::RootTable& table);
  std::shared_ptr<const stagefft::Pool> pool();

 private:
  /// Releases what is unused and over the bound. The mutex must not be locked.
  void trim();

  Gpu gpu_;
  ContextId context_;
  std::mutex mutex_;
  /// By architecture and key. Each owns its module.
  gpu::BoundedCache<std::pair<int, std::string>, gpu::LoadedKernel> kernels_;
  gpu::BoundedCache<gpu::RootTable, GpuMemory> tables_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace stagefft::cuda
