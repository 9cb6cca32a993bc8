// The text that stands for a port in a kernel.
#pragma once

#include <string>

#include "plans/passes/gpu_port.hpp"

namespace stagefft::gpu {

/// A kernels::Port. `side` is "in" or "out".
std::string port_name(const char* side, const plans::GpuPort& port);

}  // namespace stagefft::gpu
