#pragma once

#include <string>
#include <vector>

#include "fft/gpu/kernel.hpp"

namespace stagefft::cuda {

struct Binary {
  std::vector<char> cubin;
  /// The same code for the driver to compile, which a later architecture can run.
  std::vector<char> ptx;
  /// The kernel's mangled name.
  std::string symbol;
  /// What the assembler says of registers and spills, unless NVRTC's disk cache had the kernel.
  std::string log;
};

/// Whether NVRTC can compile for this compute capability, such as 90.
bool can_compile_for(int architecture);

/// Instantiates a kernel with NVRTC. It needs no GPU, and threads may call it at once.
Binary compile(const gpu::Kernel& kernel, int architecture);

}  // namespace stagefft::cuda
