#pragma once

#include <span>

namespace stagefft::gpu {

/// A file that the build has embedded.
struct Source {
  /// As an #include spells it.
  const char* path;
  const char* text;
};

/// The headers in fft/kernels.
std::span<const Source> kernel_sources();

}  // namespace stagefft::gpu
