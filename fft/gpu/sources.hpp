// The text of the kernel headers, which the build embeds in the library for NVRTC.
#pragma once

#include <span>

#include "plans/base/embedded.hpp"

namespace stagefft::gpu {

/// Every header in fft/kernels.
std::span<const EmbeddedFile> kernel_sources();

}  // namespace stagefft::gpu
