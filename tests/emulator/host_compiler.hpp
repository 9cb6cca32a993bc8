#pragma once

#include "fft/gpu/kernel.hpp"
#include "plans/base/embedded.hpp"
#include "tests/emulator/headers/hardware.hpp"

namespace stagefft::emulator {

/// The files in tests/emulator/headers.
std::span<const EmbeddedFile> emulator_sources();

/// Compiles the very name that NVRTC would get with the host's compiler, and loads the result.
/// Libraries are kept in a folder beside the executable, under a hash of all that went into them.
Entry compile_for_host(const gpu::Kernel& kernel);

}  // namespace stagefft::emulator
