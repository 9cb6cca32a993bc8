#include "plans/recipe/occupancy.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

/// A bound on the padding that avoids bank conflicts, plus a kernel's few static words.
constexpr int padding_bytes = 2048;
/// The driver takes this much shared memory for each block.
constexpr int reserved_bytes = 1024;

/// `threads` is how many the registers of a multiprocessor suffice for.
int blocks_that_fit(const Tiling& tiling, int threads, const Role& role,
                    const DeviceLimits& device) {
  const std::int64_t points = tiling.block_points() + carry_points(tiling, role);
  const auto shared_bytes = static_cast<int>(role.point_bytes * points) + padding_bytes;
  // The blocks of with_portable_clusters must fit too.
  const int largest = shared_bytes * (tiling.cluster > portable_cluster_blocks ? 2 : 1);
  if (largest > device.shared_bytes_per_block || tiling.cluster > device.blocks_per_cluster)
    return 0;
  return std::min({std::min(threads, device.threads_per_multiprocessor) / tiling.threads,
                   device.shared_bytes_per_multiprocessor / (shared_bytes + reserved_bytes),
                   device.blocks_per_multiprocessor});
}

/// Whether twice the blocks would finish one tile sooner. They would not if it is small, if they
/// would trade more than once, or if they would be left less than a sector at a time.
bool gains_by_larger_cluster(const Tiling& tiling, const Role& role) {
  const int cluster = 2 * tiling.cluster;
  const bool trades_once = !role.convolves && !role.sums && !role.fixes_up_whole();
  const std::int64_t before = tiling.length_before_trade();
  return role.point_bytes * tiling.tile_points() >= 64 << 10 && trades_once &&
         cluster <= portable_cluster_blocks &&
         std::min(before, tiling.length() / before) / cluster * role.point_bytes >= sector_bytes;
}

}  // namespace

int data_registers(const Tiling& tiling, const Role& role) {
  return role.point_bytes / 4 * thread_points(tiling, role);
}

int safe_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device) {
  const int data = data_registers(tiling, role);
  // A power of two seldom needs as much to spare as it gets here, but loses nothing by it. Other
  // lengths often would lose a block.
  const bool binary = is_power_of_two(tiling.length());
  const bool lean = !binary && tiling.steps() > 1 && !role.convolves && !role.sums && !role.frames;
  // With this many, about one kernel in ten spills more than is harmless.
  const int lean_spare = (role.point_bytes == 8 ? 18 : 32) + (role.fix_up == FixUp::none ? 0 : 6);
  const int spare =
      lean ? lean_spare : std::clamp(data, role.fix_up == FixUp::between ? 40 : 32, 64);
  // A sliding sum passes its points on as it makes them, and what it then sums is nearly always
  // real.
  int registers =
      role.slides() ? data + 32 + (role.sums ? data / 2 : 0)
                    : data + spare + (role.sums ? data : 0) + (role.input_terms > 0 ? data / 2 : 0);
  if (role.overlap_adds() && !binary) registers += 16;  // for the divisions by its hop
  if (lean && role.mirror_lines && role.fix_up == FixUp::on_load) {
    // The first step also holds a root for each pair of mirror points.
    const std::int64_t unit = step_unit(tiling, role, 0);
    const auto points =
        static_cast<int>(unit * ceil_divide(tiling.block_points(), unit * tiling.threads));
    registers = std::max(registers, (points * role.point_bytes * 3 / 8) + 14);
  }
  if (registers > 255) return 0;
  // Threads get registers eight at a time, from one of a multiprocessor's four partitions.
  constexpr int unit = 4 * warp_threads;
  const int threads =
      binary && is_power_of_two(tiling.threads)
          ? registers_per_multiprocessor / registers
          : registers_per_multiprocessor / (unit * 8 * ((registers + 7) / 8)) * unit;
  return blocks_that_fit(tiling, threads, role, device);
}

int most_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device) {
  const int data = data_registers(tiling, role);
  const int registers = std::max(data + 16, 32) + (role.sums ? data / 2 : 0);
  return blocks_that_fit(tiling, registers_per_multiprocessor / registers, role, device);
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

Recipe with_fewer_blocks(Recipe recipe, const Outline& outline, const std::vector<int>& passes) {
  // Passes that may join keep the same blocks.
  const int first = outline.first_joined(recipe.count());
  const auto launch_of = [&](int pass) {
    return recipe.joined && pass == first + 1 ? first : pass;
  };
  for (int pass = 0; Tiling& tiling : recipe.passes) {
    const bool spills = std::ranges::count(passes, launch_of(pass++), launch_of) > 0;
    if (spills && tiling.resident_blocks > 2) {
      tiling.resident_blocks = tiling.resident_blocks * 3 / 4;
    }
  }
  return recipe;
}

std::int64_t resident_tiles(const Tiling& tiling, const DeviceLimits& device) {
  return device.multiprocessors * tiling.resident_blocks / tiling.cluster;
}

Tiling with_halved_blocks(const Tiling& tiling, const Role& role, const DeviceLimits& device) {
  Tiling half = tiling;
  half.prefetches = false;
  half.threads = (tiling.threads + warp_threads) / (2 * warp_threads) * warp_threads;
  if (half.line_bits > ceil_log2(sector_bytes / role.point_bytes) + int{role.mirror_lines}) {
    --half.line_bits;
  } else if (gains_by_larger_cluster(tiling, role)) {
    half.cluster *= 2;
  } else {
    return tiling;
  }
  if (why_invalid(half, role) != nullptr) return tiling;
  half.resident_blocks = safe_blocks(half, role, device);
  return half.resident_blocks > 0 ? half : tiling;
}

}  // namespace stagefft::plans
