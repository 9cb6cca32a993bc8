#pragma once

#include <string>

#include "tests/emulator/headers/hardware.hpp"

namespace stagefft::emulator {

/// Compiles the very name that NVRTC would get with the host's compiler, and loads the result.
/// Libraries are kept in a folder beside the executable, under a hash of all that went into them.
Entry compile_for_host(const std::string& kernel_name);

}  // namespace stagefft::emulator
