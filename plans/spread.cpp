#include "plans/spread.hpp"

#include "plans/occupancy.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

/// Gives a block half the work, if it can: fewer lines down to 2^fewest_line_bits, and then a
/// larger cluster, which pays for its launch from 64 KiB.
bool halve(Tiling& tiling, int fewest_line_bits, int element_bytes, const DeviceLimits& device) {
  Tiling half = tiling;
  half.prefetches = false;
  if (half.line_bits > fewest_line_bits + int{half.twins}) {
    --half.line_bits;
  } else if (element_bytes << half.tile_bits() >= 64 << 10) {
    ++half.cluster_bits;
  } else {
    return false;
  }
  if (flaw(half, element_bytes) != nullptr) return false;
  half.resident_blocks = safe_blocks(half, element_bytes, device);
  if (half.resident_blocks == 0) return false;
  tiling = half;
  return true;
}

/// One cluster is slow to finish the longest transforms that it holds. In L2 their four steps are
/// quicker as two passes.
Recipe without_longest_cluster(Recipe recipe, int element_bytes, const DeviceLimits& device) {
  constexpr int slow_bytes = 512 << 10;
  const Tiling& whole = recipe.passes.front();
  if (recipe.passes.size() > 1 || whole.steps() != 4 ||
      element_bytes << whole.stages < slow_bytes) {
    return recipe;
  }
  const std::vector<int> steps = step_stages(whole);
  Recipe split;
  for (const std::size_t first : {0U, 2U}) {
    Tiling tiling{.stages = steps[first] + steps[first + 1],
                  .line_bits = ceil_log2(cache_line_bytes / element_bytes),
                  .register_bits = steps[first]};
    tiling.resident_blocks = safe_blocks(tiling, element_bytes, device);
    split.passes.push_back(tiling);
  }
  return split;
}

}  // namespace

Recipe spread(Recipe recipe, const Transform& transform, const DeviceLimits& device,
              const PlanOptions& options) {
  constexpr int small_block_bytes = 16 << 10;
  const int element_bytes = complex_bytes(transform.precision);
  const std::int64_t bytes = pack(transform).bytes();
  if (bytes > device.l2_bytes) return recipe;

  const Recipe split = without_longest_cluster(recipe, element_bytes, device);
  if (transform.axes.size() == 1 && obeys(split, options)) recipe = split;
  recipe.joined = false;
  const bool whole_rows = recipe.passes.size() == 1 && transform.arrangement() == Arrangement::rows;
  const auto too_large = [&](const Tiling& tiling) {
    const int block_bytes = element_bytes << (tiling.tile_bits() - tiling.cluster_bits);
    return block_bytes > small_block_bytes && 2 * (bytes / block_bytes) <= device.multiprocessors;
  };
  for (Tiling& tiling : recipe.passes) {
    tiling.prefetches = false;
    while (too_large(tiling) &&
           halve(tiling, whole_rows ? 0 : sector_bits(element_bytes), element_bytes, device)) {
    }
  }
  return recipe;
}

Recipe pair_up(Recipe recipe, int element_bytes, const DeviceLimits& device) {
  recipe.joined = false;
  for (Tiling& tiling : recipe.passes) {
    if (tiling.resident_blocks == 1) {
      halve(tiling, sector_bits(element_bytes), element_bytes, device);
    }
  }
  return recipe;
}

}  // namespace stagefft::plans
