#pragma once

#include <span>

#include "plans/embedded.hpp"

namespace stagefft::gpu {

/// The headers in fft/kernels.
std::span<const EmbeddedFile> kernel_sources();

}  // namespace stagefft::gpu
