#include "plans/occupancy.hpp"

#include <algorithm>

namespace stagefft::plans {
namespace {

/// Bounds the padding that avoids bank conflicts, and a kernel's few static words.
constexpr int padding_bytes = 2048;
/// The driver takes this much shared memory for each block.
constexpr int reserved_bytes = 1024;

int blocks_that_fit(const Tiling& tiling, int registers, int element_bytes,
                    const DeviceLimits& device) {
  const int shared_bytes =
      (element_bytes << (tiling.tile_bits() - tiling.cluster_bits)) + padding_bytes;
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

int data_registers(const Tiling& tiling, int element_bytes) {
  return (element_bytes / 4) << tiling.register_bits;
}

int safe_blocks(const Tiling& tiling, int element_bytes, const DeviceLimits& device) {
  const int data = data_registers(tiling, element_bytes);
  return blocks_that_fit(tiling, data + std::max(data, 32) + (tiling.sums ? data : 0),
                         element_bytes, device);
}

int most_blocks(const Tiling& tiling, int element_bytes, const DeviceLimits& device) {
  const int data = data_registers(tiling, element_bytes);
  return blocks_that_fit(tiling, std::max(data + 16, 32) + (tiling.sums ? data / 2 : 0),
                         element_bytes, device);
}

bool fits(const Recipe& recipe, int element_bytes, const DeviceLimits& device) {
  return std::ranges::all_of(recipe.passes, [&](const Tiling& tiling) {
    return tiling.resident_blocks <= most_blocks(tiling, element_bytes, device);
  });
}

Recipe with_safe_blocks(Recipe recipe, int element_bytes, const DeviceLimits& device) {
  for (Tiling& tiling : recipe.passes) {
    tiling.resident_blocks =
        std::clamp(safe_blocks(tiling, element_bytes, device), 1, tiling.resident_blocks);
  }
  return recipe;
}

std::int64_t resident_tiles(const Tiling& tiling, const DeviceLimits& device) {
  return (device.multiprocessors * tiling.resident_blocks) >> tiling.cluster_bits;
}

}  // namespace stagefft::plans
