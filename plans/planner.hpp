// Default planning. It times nothing.
#pragma once

#include "plans/device_limits.hpp"
#include "plans/tiling.hpp"
#include "plans/transform.hpp"

namespace stagefft::plans {

/// The measured recipe on Hopper, where there is one, and otherwise the cost model's best. For
/// contiguous rows the batch count decides only how the tiles are spread, never the steps, and so
/// not the rounding.
Recipe choose_recipe(const Transform& transform, const DeviceLimits& device,
                     const PlanOptions& options);

}  // namespace stagefft::plans
