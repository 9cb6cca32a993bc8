// What a pass needs from a multiprocessor, and an estimate of its time.
#pragma once

#include "plans/device_limits.hpp"
#include "plans/tiling.hpp"
#include "plans/traversal.hpp"

namespace stagefft::plans {

/// How many blocks of this tiling can share a multiprocessor, given `registers` for each thread.
/// Zero if the device cannot run it.
int blocks_that_fit(const Tiling& tiling, int registers, int element_bytes,
                    const DeviceLimits& device);

/// The registers that no kernel of this tiling exceeds, and the fewest that some can manage with.
int safe_registers(const Tiling& tiling, int element_bytes);
int fewest_registers(const Tiling& tiling, int element_bytes);

/// Whether the device can keep the blocks resident that each pass asks for.
bool fits(const Recipe& recipe, int element_bytes, const DeviceLimits& device);

// Costs are times over that of a copy, on data that fills the GPU, fitted to sweeps on an H200.
// They ignore the batch count.

double pass_cost(const Tiling& tiling, const Traversal& traversal, int element_bytes);

/// Of two passes in one launch, from their costs apart. Infinite if L2 cannot hold their data.
double joined_cost(double separate, const Recipe& recipe, int element_bytes,
                   const DeviceLimits& device);

}  // namespace stagefft::plans
