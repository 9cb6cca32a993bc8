#include "plans/planner.hpp"

#include <algorithm>
#include <optional>

#include "plans/candidates.hpp"
#include "plans/cost.hpp"
#include "plans/hopper.hpp"
#include "plans/spread.hpp"

namespace stagefft::plans {

namespace {

std::optional<Recipe> measured_recipe(const Transform& transform, const DeviceLimits& device,
                                      const PlanOptions& options) {
  const int element_bytes = complex_bytes(transform.precision);
  const Recipe* measured = device.architecture == 90 ? hopper_recipe(transform) : nullptr;
  if (measured == nullptr || !obeys(*measured, options) ||
      !fits(*measured, element_bytes, device)) {
    return std::nullopt;
  }
  Recipe recipe = *measured;
  if (transform.batch.size() <= 1) return recipe;
  // Further axes take registers that the measured kernel did not have to spare.
  for (Tiling& tiling : recipe.passes) {
    tiling.resident_blocks =
        std::min(tiling.resident_blocks, safe_blocks(tiling, element_bytes, device));
  }
  return recipe;
}

}  // namespace

Recipe choose_recipe(const Transform& transform, const DeviceLimits& device,
                     const PlanOptions& options) {
  const std::optional<Recipe> measured = measured_recipe(transform, device, options);
  return spread(measured ? *measured : list_candidates(transform, device, options).front().recipe,
                transform, device, options);
}

}  // namespace stagefft::plans
