// Lists the tilings that are worth pricing for one pass.
#pragma once

#include <vector>

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// No tile is larger: 16 blocks of 8192 points, or 8 of 16384.
inline constexpr int most_tile_bits = 17;

/// Only the pass's segments and role matter. The device can run every tiling in the list, and each
/// has the safe number of blocks.
std::vector<Tiling> list_tilings(const Pass& pass, const DeviceLimits& device);

/// The same for steps that are given.
std::vector<Tiling> list_tilings(const Pass& pass, const std::vector<int>& radices,
                                 const DeviceLimits& device);

}  // namespace stagefft::plans
