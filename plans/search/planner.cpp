#include "plans/search/planner.hpp"

#include <optional>

#include "plans/passes/chunks.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/candidates.hpp"
#include "plans/search/small_batch.hpp"
#include "plans/tuning/hopper.hpp"

namespace stagefft::plans {
namespace {

std::optional<Recipe> table_recipe(const GpuProblem& problem, const DeviceLimits& device,
                                   const PlanOptions& options) {
  const TuningKey key = TuningKey::of(*problem.transform);
  const auto entry = device.architecture == 90 && problem.input_terms == 0 && !problem.frames
                         ? hopper_entry(key)
                         : std::nullopt;
  if (!entry || !obeys(entry->recipe, options) || !fits(entry->recipe, problem, device)) {
    return std::nullopt;
  }
  // The entry was measured with its join. If this problem rules that out, it says nothing.
  const Recipe& recipe = entry->recipe;
  if (recipe.joined && !main_chain(as_large_batch(problem, device), recipe, device).join) {
    return std::nullopt;
  }
  // The entry may leave no register to spare. More batch axes, gaps between the transformed axes
  // and fused work all take some.
  const TuningKey& measured = entry->key;
  const bool same_kernel = key.batch.size() <= 1 && problem.in.affine_indices().empty() &&
                           problem.out.affine_indices().empty() && key.types == measured.types &&
                           (key.axes.size() == 1 || key.axes == measured.axes);
  return same_kernel ? recipe : with_safe_blocks(recipe, problem, device);
}

}  // namespace

Recipe choose_recipe(const GpuProblem& problem, const DeviceLimits& device,
                     const PlanOptions& options) {
  const std::optional<Recipe> known = table_recipe(problem, device, options);
  return shrink_for_small_batch(
      known ? *known : list_candidates(problem, device, options, 1).front().recipe, problem, device,
      options);
}

}  // namespace stagefft::plans
