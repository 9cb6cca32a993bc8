#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "fft/cuda/pool.hpp"
#include "fft/gpu/runtime.hpp"

namespace stagefft::cuda {

/// What kernels are compiled for.
struct Target {
  int architecture = 0;
  /// The GPU has a later one.
  bool through_ptx = false;
};

/// The kernels, tables and pool of one CUDA context. It is never destroyed, so plans in static
/// storage, and graphs that outlive their plan, stay valid.
class Cache {
 public:
  /// For the GPU that is current. After cudaDeviceReset it is a new, empty one.
  static Cache& current();

  /// Compiles those that are missing, in parallel.
  std::vector<gpu::LoadedKernel> kernels(std::span<const gpu::Kernel> wanted, Target target);
  const void* table(const gpu::RootTable& table);
  std::shared_ptr<const gpu::Pool> pool(const Gpu& gpu);

 private:
  std::mutex mutex_;
  /// By architecture, and then by key.
  std::map<int, std::map<std::string, gpu::LoadedKernel>> kernels_;
  std::map<gpu::RootTable, const void*> tables_;
  std::optional<Pool> pool_;
};

}  // namespace stagefft::cuda
