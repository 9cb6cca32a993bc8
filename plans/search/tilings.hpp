// Lists the tilings that are worth pricing for one pass.
#pragma once

#include <vector>

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// Only the pass's segments and role matter. The device can run every tiling in the list, and each
/// has the safe number of blocks.
std::vector<Tiling> list_tilings(const Pass& pass, const DeviceLimits& device);

}  // namespace stagefft::plans
