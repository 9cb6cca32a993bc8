// Lists the ways to group a transform's stages into passes, and ranks them by the cost model.
#pragma once

#include <cstddef>
#include <vector>

#include "plans/device_limits.hpp"
#include "plans/tiling.hpp"
#include "plans/transform.hpp"

namespace stagefft::plans {

struct Candidate {
  Recipe recipe;
  /// Estimated time over that of a copy.
  double cost = 0;
};

/// The groupings of the stages that have no more than about two passes too many, joined and not,
/// each with its best tilings. Cheapest first.
std::vector<Candidate> list_candidates(const Transform& transform, const DeviceLimits& device,
                                       const PlanOptions& options);

/// How many launches a recipe has when its join applies.
std::size_t launch_count(const Recipe& recipe);

/// The recipe with one launch tiled in each way that might beat the model's choice, cheapest first.
std::vector<Candidate> list_variations(const Transform& transform, const DeviceLimits& device,
                                       const Recipe& recipe, std::size_t launch);

/// Takes one launch of a recipe from a variation of it.
void adopt(Recipe& recipe, const Recipe& variation, std::size_t launch);

}  // namespace stagefft::plans
