// The cost model. A cost is an estimated time over that of a copy, for data that fills the GPU. The
// constants are fitted to sweeps on an H200, and those for other lengths than powers of two on an
// H100.
#pragma once

#include "plans/passes/chain.hpp"

namespace stagefft::plans {

/// Of a pass that has a launch to itself, if its accesses coalesce.
double cost_of(const Pass& pass);

/// Infinite if L2 cannot hold what its joined passes hand to each other.
double cost_of(const Chain& chain, const DeviceLimits& device);

// Lower bounds, for skipping recipes that cannot win.

/// Of any recipe with this many passes, joined or not.
double least_cost(const GpuProblem& problem, int count);
/// Of joining some passes that cost `apart` in all.
double least_joined_cost(const GpuProblem& problem, double apart);

}  // namespace stagefft::plans
