// Compiles a kernel's name to GPU code with NVRTC.
#pragma once

#include <string>

#include "fft/cuda/nvrtc.hpp"
#include "fft/gpu/disk_cache.hpp"
#include "fft/gpu/kernel.hpp"

namespace stagefft::cuda {

/// What kernels are compiled for.
struct Target {
  /// Compute capability: 90 for sm_90.
  int architecture = 0;
  /// The GPU's own architecture is later than that, so NVRTC gives PTX and the driver compiles it.
  bool through_ptx = false;
};

struct Binary {
  /// A cubin, or PTX.
  std::string code;
  /// The kernel's mangled name.
  std::string symbol;
  /// What the assembler says of registers and spills. Empty if the kernel came from a cache.
  std::string log{};
};

/// Instantiates kernels with NVRTC. It needs no GPU, and threads may share one.
class Compiler {
 public:
  Compiler(const Nvrtc& nvrtc, Target target) : nvrtc_(nvrtc), target_(target) {}

  [[nodiscard]] Target target() const { return target_; }
  [[nodiscard]] bool knows_target() const;

  [[nodiscard]] Binary compile(const gpu::Kernel& kernel) const;
  /// Takes the kernel from the cache if it is there, and otherwise compiles it and adds it.
  [[nodiscard]] Binary compile(const gpu::Kernel& kernel, const gpu::DiskCache& cache) const;
  /// Everything that decides the kernel's code.
  [[nodiscard]] std::string cache_key(const gpu::Kernel& kernel) const;

 private:
  [[nodiscard]] std::vector<std::string> options(const gpu::Kernel& kernel) const;
  void check(nvrtcResult result) const;

  const Nvrtc& nvrtc_;
  Target target_;
};

}  // namespace stagefft::cuda
