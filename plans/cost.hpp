// An estimate of a pass's time.
#pragma once

#include <cstdint>

#include "plans/device_limits.hpp"
#include "plans/tiling.hpp"
#include "plans/traversal.hpp"

namespace stagefft::plans {

// Costs are times over that of a copy, on data that fills the GPU, fitted to sweeps on an H200.
// They ignore the batch count.

double pass_cost(const Tiling& tiling, const Traversal& traversal, int element_bytes);

/// Of passes in one launch, from their costs apart. Infinite if L2 cannot hold their data.
double joined_cost(double separate, int passes, const Tiling& first, std::int64_t group_elements,
                   int element_bytes, const DeviceLimits& device);

}  // namespace stagefft::plans
