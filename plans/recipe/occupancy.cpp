#include "plans/recipe/occupancy.hpp"

#include <algorithm>

namespace stagefft::plans {
namespace {

/// A bound on the padding that avoids bank conflicts, plus a kernel's few static words.
constexpr int padding_bytes = 2048;
/// The driver takes this much shared memory for each block.
constexpr int reserved_bytes = 1024;

int blocks_that_fit(const Tiling& tiling, int registers, int point_bytes,
                    const DeviceLimits& device) {
  const int shared_bytes =
      (point_bytes << (tiling.tile_bits() - tiling.cluster_bits)) + padding_bytes;
  if (shared_bytes > device.shared_bytes_per_block ||
      1 << tiling.cluster_bits > device.blocks_per_cluster) {
    return 0;
  }
  return std::min({registers_per_multiprocessor / (registers * tiling.threads()),
                   device.shared_bytes_per_multiprocessor / (shared_bytes + reserved_bytes),
                   device.threads_per_multiprocessor / tiling.threads(),
                   device.blocks_per_multiprocessor});
}

}  // namespace

int data_registers(const Tiling& tiling, const Role& role) {
  return (role.point_bytes / 4) << tiling.register_bits;
}

int safe_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device) {
  const int data = data_registers(tiling, role);
  return blocks_that_fit(tiling, data + std::max(data, 32) + (role.sums ? data : 0),
                         role.point_bytes, device);
}

int most_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device) {
  const int data = data_registers(tiling, role);
  return blocks_that_fit(tiling, std::max(data + 16, 32) + (role.sums ? data / 2 : 0),
                         role.point_bytes, device);
}

bool fits(const Recipe& recipe, const Outline& outline, const DeviceLimits& device) {
  for (int pass = 0; const Tiling& tiling : recipe.passes) {
    const Role role = outline.role(pass++, recipe.count());
    if (tiling.resident_blocks > most_blocks(tiling, role, device)) return false;
  }
  return true;
}

Recipe with_safe_blocks(Recipe recipe, const Outline& outline, const DeviceLimits& device) {
  for (int pass = 0; Tiling& tiling : recipe.passes) {
    const int safe = safe_blocks(tiling, outline.role(pass++, recipe.count()), device);
    tiling.resident_blocks = std::clamp(safe, 1, tiling.resident_blocks);
  }
  return recipe;
}

std::int64_t resident_tiles(const Tiling& tiling, const DeviceLimits& device) {
  return (device.multiprocessors * tiling.resident_blocks) >> tiling.cluster_bits;
}

bool halve_blocks(Tiling& tiling, const Role& role, int fewest_line_bits,
                  const DeviceLimits& device) {
  Tiling half = tiling;
  half.prefetches = false;
  if (half.line_bits > fewest_line_bits + int{role.mirror_lines}) {
    --half.line_bits;
  } else if (role.point_bytes << half.tile_bits() >= 64 << 10) {
    ++half.cluster_bits;
  } else {
    return false;
  }
  if (why_invalid(half, role) != nullptr) return false;
  half.resident_blocks = safe_blocks(half, role, device);
  if (half.resident_blocks > 0) tiling = half;
  return half.resident_blocks > 0;
}

}  // namespace stagefft::plans
