// The cost model. A cost is an estimated time over that of a copy, for data that fills the GPU. The
// constants are fitted to sweeps on an H200.
#pragma once

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// Of a pass that has a launch to itself.
double cost_of(const Pass& pass);

/// Infinite if L2 cannot hold what its joined passes hand to each other.
double cost_of(const Chain& chain, const DeviceLimits& device);

}  // namespace stagefft::plans
