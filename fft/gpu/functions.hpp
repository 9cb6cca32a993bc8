// Puts the source of users' functions into a kernel.
#pragma once

#include <string>

#include "fft/gpu/kernel.hpp"
#include "plans/passes/gpu_port.hpp"

namespace stagefft::gpu {

/// The name of the type through which a kernels::Function calls the user's `apply`.
std::string caller_name(const plans::Pointwise& function);

/// Adds the source of each of a port's functions, in a namespace of its own.
void add_functions(Kernel& kernel, const plans::GpuPort& port);

}  // namespace stagefft::gpu
