// What a pass needs from a multiprocessor.
#pragma once

#include <cstdint>

#include "plans/device_limits.hpp"
#include "plans/tiling.hpp"

namespace stagefft::plans {

/// Those that hold a thread's points.
int data_registers(const Tiling& tiling, int element_bytes);

// How many blocks of a tiling can share a multiprocessor. Zero if the device cannot run it.

/// With as many registers as any kernel of the tiling needs.
int safe_blocks(const Tiling& tiling, int element_bytes, const DeviceLimits& device);
/// With as few as some can manage, while others spill.
int most_blocks(const Tiling& tiling, int element_bytes, const DeviceLimits& device);

/// Whether the device can keep the blocks resident that each pass asks for.
bool fits(const Recipe& recipe, int element_bytes, const DeviceLimits& device);

/// For kernels that need more registers than those that the recipe was measured with. One block
/// stays, even if it must spill.
Recipe with_safe_blocks(Recipe recipe, int element_bytes, const DeviceLimits& device);

/// The tiles that the whole GPU works on at once.
std::int64_t resident_tiles(const Tiling& tiling, const DeviceLimits& device);

}  // namespace stagefft::plans
