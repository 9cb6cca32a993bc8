// The cost model's view of how a pass loads and stores.
#pragma once

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// Added for accesses that do not coalesce, so that any tiling which avoids them wins.
inline constexpr double last_resort = 4;

/// Whether the pass spends an exchange on this side, because its lanes would touch too few
/// neighbours without one.
bool regroups(const Pass& pass, Side side);

/// Whether a joined pass stores to sectors that another group stores to as well. By then they have
/// left L2.
bool groups_share_sectors(const Pass& pass);

/// The time that the pass's loads and stores take by themselves, over that of a copy.
double memory_cost(const Pass& pass);

}  // namespace stagefft::plans
