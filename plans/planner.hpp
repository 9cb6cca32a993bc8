// Lists the ways to group a transform's stages into passes, and ranks them.
#pragma once

#include <vector>

#include "plans/device_limits.hpp"
#include "plans/schedule.hpp"

namespace stagefft::plans {

struct Candidate {
  Recipe recipe;
  /// Estimated time over that of a copy.
  double cost = 0;
};

/// Every tiling of one pass that fits the device.
std::vector<Tiling> list_tilings(const Traversal& traversal, int element_bytes,
                                 const DeviceLimits& device);

/// Each grouping of the stages with the best tiling for each of its passes, cheapest first.
std::vector<Candidate> list_candidates(const Transform& transform, const DeviceLimits& device,
                                       const PlanOptions& options);

/// The default plan.
Schedule choose_schedule(const Transform& transform, const DeviceLimits& device,
                         const PlanOptions& options);

}  // namespace stagefft::plans
