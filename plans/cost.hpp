// What a pass needs from a multiprocessor, and an estimate of its time.
#pragma once

#include "plans/device_limits.hpp"
#include "plans/tiling.hpp"
#include "plans/traversal.hpp"

namespace stagefft::plans {

/// How many blocks of this tiling fit on a multiprocessor without spilling, whatever its own
/// `resident_blocks` says. Zero if none does.
int blocks_that_fit(const Tiling& tiling, const Traversal& traversal, int element_bytes,
                    const DeviceLimits& device);

/// The time of a pass over that of a copy, on data that fills the GPU. It ignores the batch count.
double estimate_cost(const Tiling& tiling, const Traversal& traversal, int element_bytes);

}  // namespace stagefft::plans
