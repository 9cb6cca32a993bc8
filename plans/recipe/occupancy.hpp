// How many blocks of a pass fit on a GPU.
#pragma once

#include <cstdint>

#include "plans/recipe/recipe.hpp"

namespace stagefft::plans {

/// A thread may spill this much before it pays to give up a resident block.
inline constexpr int harmless_spill_bytes = 32;

/// The 32-bit registers that hold a thread's points.
int data_registers(const Tiling& tiling, const Role& role);

// How many blocks can share a multiprocessor. Zero if the device cannot run the tiling.

/// This many leave a thread enough registers for any kernel of the tiling.
int safe_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device);
/// This many leave enough for the simplest kernels. Others spill.
int most_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device);

/// Whether the device can keep as many blocks resident as each pass asks for.
bool fits(const Recipe& recipe, const Outline& outline, const DeviceLimits& device);

/// Lowers each pass's resident blocks to the safe number, but not below 1. This is for kernels that
/// need more registers than those that the recipe was measured with.
Recipe with_safe_blocks(Recipe recipe, const Outline& outline, const DeviceLimits& device);

/// Gives the threads of these passes, and of any joined to them, more registers, by lowering the
/// resident blocks to no fewer than 2.
Recipe with_fewer_blocks(Recipe recipe, const Outline& outline, const std::vector<int>& passes);

/// The tiles that the whole GPU works on at once.
std::int64_t resident_tiles(const Tiling& tiling, const DeviceLimits& device);

/// The tiling with half the points in each block if that is possible, and otherwise unchanged. The
/// steps, and so the results, stay the same. It halves the tile's lines, down to a sector's worth.
/// After that it doubles the cluster, up to a portable size, if the tile has 64 KiB or more and
/// needs only one trade.
Tiling with_halved_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device);

}  // namespace stagefft::plans
