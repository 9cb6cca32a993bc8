// Keeps what the library has loaded into each CUDA context, so that plans share it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "fft/cuda/compiler.hpp"
#include "fft/cuda/memory.hpp"
#include "fft/cuda/pool.hpp"
#include "fft/gpu/runtime.hpp"

namespace stagefft::cuda {

/// The kernels, tables and pool of one CUDA context, which must be current for every call. It is
/// never destroyed, so plans in static storage, and graphs that outlive their plan, stay valid.
class ContextCache {
 public:
  static ContextCache& of(const Gpu& gpu, ContextId context);
  ContextCache(const Gpu& gpu, ContextId context) : gpu_(gpu), context_(context) {}

  /// Kernels that are not loaded yet come from the disk cache, or are compiled in parallel.
  std::vector<gpu::LoadedKernel> kernels(std::span<const gpu::Kernel> wanted,
                                         const Compiler& compiler);
  const void* table(const gpu::RootTable& table);
  std::shared_ptr<const gpu::Pool> pool();

 private:
  Gpu gpu_;
  ContextId context_;
  std::mutex mutex_;
  /// By architecture, and then by key.
  std::map<int, std::map<std::string, gpu::LoadedKernel>> kernels_;
  std::map<gpu::RootTable, std::unique_ptr<const GpuMemory>> tables_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace stagefft::cuda
