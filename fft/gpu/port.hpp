// The text that stands for a port in a kernel.
#pragma once

#include <string>

#include "plans/port.hpp"

namespace stagefft::gpu {

/// A kernels::Port. `side` is "in" or "out".
std::string port_name(const char* side, const plans::Port& port, bool streams);

}  // namespace stagefft::gpu
