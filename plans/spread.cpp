#include "plans/spread.hpp"

#include "plans/cost.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

/// Gives a block half the work, if it can: fewer lines down to 2^fewest_line_bits, and then a
/// larger cluster.
bool halve(Tiling& tiling, int fewest_line_bits, int element_bytes, const DeviceLimits& device) {
  Tiling half = tiling;
  half.prefetches = false;
  if (half.line_bits > fewest_line_bits) {
    --half.line_bits;
  } else {
    ++half.cluster_bits;
  }
  if (flaw(half, element_bytes) != nullptr) return false;
  half.resident_blocks =
      blocks_that_fit(half, safe_registers(half, element_bytes), element_bytes, device);
  if (half.resident_blocks == 0) return false;
  tiling = half;
  return true;
}

int sector_bits(int element_bytes) { return ceil_log2(sector_bytes / element_bytes); }

}  // namespace

Recipe spread(Recipe recipe, const Transform& transform, const DeviceLimits& device) {
  constexpr int small_block_bytes = 16 << 10;
  const int element_bytes = complex_bytes(transform.precision);
  const std::int64_t bytes = transform.points.size * volume(transform.batch) * element_bytes;
  if (bytes > device.l2_bytes) return recipe;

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
    if (tiling.resident_blocks == 1)
      halve(tiling, sector_bits(element_bytes), element_bytes, device);
  }
  return recipe;
}

}  // namespace stagefft::plans
