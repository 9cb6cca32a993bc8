#pragma once

#include <span>

#include "plans/base/embedded.hpp"

namespace stagefft::gpu {

/// The headers in fft/kernels.
std::span<const EmbeddedFile> kernel_sources();

}  // namespace stagefft::gpu
