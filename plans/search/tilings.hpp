// Lists the tilings that are worth pricing for one pass, and ranks them.
#pragma once

#include <functional>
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

struct PricedTiling {
  Tiling tiling;
  double cost;
};

/// Sorts the tilings for a recipe's pass by their cost, which is the sum of `price` over the times
/// that the pass runs. But the first is the cheapest that `suits`, if there is one. That test
/// may be slow, so it stops there, and the tilings that have failed it go last.
std::vector<PricedTiling> rank_tilings(Chain chain, int in_recipe, std::vector<Tiling> tilings,
                                       const std::function<double(const Pass&)>& price,
                                       const std::function<bool(const Pass&)>& suits);

}  // namespace stagefft::plans
