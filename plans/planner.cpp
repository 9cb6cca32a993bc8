#include "plans/planner.hpp"

#include <optional>

#include "plans/candidates.hpp"
#include "plans/hopper.hpp"
#include "plans/occupancy.hpp"
#include "plans/spread.hpp"

namespace stagefft::plans {

namespace {

std::optional<Recipe> measured_recipe(const Transform& transform, const DeviceLimits& device,
                                      const PlanOptions& options) {
  const int element_bytes = complex_bytes(transform.precision);
  const auto measured = device.architecture == 90 ? hopper_entry(transform) : std::nullopt;
  if (!measured || !obeys(measured->recipe, options) ||
      !fits(measured->recipe, element_bytes, device)) {
    return std::nullopt;
  }
  // Further axes, gaps between the transformed ones, and fused work all take registers.
  const Packed packed = pack(transform);
  const bool alike = transform.batch.size() <= 1 && packed.in.tracks().empty() &&
                     packed.out.tracks().empty() &&
                     transform.in.type == measured->transform.in.type &&
                     transform.out.type == measured->transform.out.type &&
                     (transform.axes.size() == 1 || transform.axes == measured->transform.axes);
  return alike ? measured->recipe : with_safe_blocks(measured->recipe, element_bytes, device);
}

}  // namespace

Recipe choose_recipe(const Transform& transform, const DeviceLimits& device,
                     const PlanOptions& options) {
  const std::optional<Recipe> measured = measured_recipe(transform, device, options);
  return spread(measured ? *measured : list_candidates(transform, device, options).front().recipe,
                transform, device, options);
}

}  // namespace stagefft::plans
