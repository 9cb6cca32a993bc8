#include "plans/search/small_batch.hpp"

#include "plans/base/powers.hpp"
#include "plans/recipe/occupancy.hpp"

namespace stagefft::plans {
namespace {

/// One cluster takes long to finish the largest transforms that it can hold. When the data is in
/// L2, their four steps are quicker as two passes of two steps each.
Recipe without_largest_cluster(Recipe recipe, const Outline& outline, const DeviceLimits& device) {
  constexpr int slow_bytes = 512 << 10;
  const Tiling& whole = recipe.passes.front();
  const Role role = outline.role(0, 1);
  const bool plain = role.fix_up == FixUp::none && !role.convolves && !role.sums;
  // An odd prime in the cluster changes the order of a step's stages.
  if (recipe.count() > 1 || !plain || whole.steps() != 4 ||
      role.point_bytes * whole.length() < slow_bytes || !is_power_of_two(whole.cluster)) {
    return recipe;
  }

  Recipe two;
  for (const int first : {0, 2}) {
    Tiling tiling{.radices = {whole.radices[first], whole.radices[first + 1]},
                  .line_bits = ceil_log2(cache_line_bytes / role.point_bytes)};
    tiling.threads = threads_for(tiling, role, std::ranges::max(tiling.radices));
    if (why_invalid(tiling, role) != nullptr || safe_blocks(tiling, role, device) == 0)
      return recipe;
    tiling.resident_blocks = safe_blocks(tiling, role, device);
    two.passes.push_back(tiling);
  }
  return two;
}

}  // namespace

Recipe shrink_for_small_batch(Recipe recipe, const GpuProblem& problem, const DeviceLimits& device,
                              const PlanOptions& options) {
  constexpr int small_block_bytes = 16 << 10;
  const std::int64_t bytes = problem.bytes();
  if (bytes > device.l2_bytes) return recipe;

  const Transform& transform = *problem.transform;
  const Recipe two = without_largest_cluster(recipe, problem, device);
  if (transform.axes.size() == 1 && obeys(two, options)) recipe = two;
  recipe = {recipe.passes};  // with no join

  // A tile of whole rows may have a single line. Any other needs enough lines to fill a sector.
  const bool whole_rows =
      recipe.count() == 1 &&
      arrangement_of(transform.axes, transform.batch, transform.precision) == Arrangement::rows;
  const int fewest_line_bits = whole_rows ? 0 : sector_bits(problem.point_bytes);
  const auto too_large = [&](const Tiling& tiling) {
    const std::int64_t block_bytes = problem.point_bytes * tiling.block_points();
    return block_bytes > small_block_bytes && 2 * (bytes / block_bytes) <= device.multiprocessors;
  };
  for (int pass = 0; Tiling& tiling : recipe.passes) {
    const Role role = problem.role(pass++, recipe.count());
    tiling.prefetches = false;
    while (too_large(tiling) && halve_blocks(tiling, role, fewest_line_bits, device)) {
    }
  }
  return recipe;
}

}  // namespace stagefft::plans
