// Changes to a recipe for short launches. They keep its steps, and so the bits of its results.
#pragma once

#include "plans/device_limits.hpp"
#include "plans/tiling.hpp"
#include "plans/transform.hpp"

namespace stagefft::plans {

/// For data that fits in L2. Drops joins and prefetches, splits the longest passes on clusters, and
/// cuts large blocks up while there are too few to occupy the GPU.
Recipe spread(Recipe recipe, const Transform& transform, const DeviceLimits& device,
              const PlanOptions& options);

/// Halves blocks that fill a multiprocessor. In a launch of only a few waves they would all load,
/// compute and store in step, with nothing to overlap.
Recipe pair_up(Recipe recipe, int element_bytes, const DeviceLimits& device);

}  // namespace stagefft::plans
