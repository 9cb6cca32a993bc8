#include "plans/recipe/recipe.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"

namespace stagefft::plans {
namespace {

const char* why_no_cluster(const Tiling& tiling, const Role& role) {
  if (tiling.cluster > max_cluster_blocks) return "a cluster has at most 16 blocks";
  // This keeps with_portable_clusters possible.
  if (tiling.cluster > portable_cluster_blocks &&
      (tiling.cluster % 2 != 0 || 2 * tiling.threads > max_block_threads ||
       tiling.block_points() * role.point_bytes > 96 << 10)) {
    return "a cluster of over 8 blocks has an even number, of at most 512 threads and 96 KiB each";
  }
  if (role.convolves && role.mirror_lines) {
    return "a real convolution's innermost pass has a cluster only if it is the only pass";
  }
  if (role.runs_back && !is_power_of_two(tiling.length())) {
    return "a convolution's outer pass has a cluster only if its length is a power of two";
  }
  if (role.overlap_adds()) return "an OverlapAdd has no cluster";
  if (tiling.whole_cache_lines) return "a cluster does not ask for whole cache lines";
  const int trade = tiling.steps_before_trade;
  const char* const unsuited = "the cluster does not suit the radices around its trade";
  if (trade < 1 || trade >= tiling.steps()) return unsuited;
  // On each side of the trade, some digits number the blocks. A step that sends has them in its
  // registers, and on a convolution's way back that is the step after the trade.
  const std::int64_t after =
      role.convolves ? tiling.radices[trade] : tiling.length() / tiling.length_before_trade();
  const bool suits = tiling.radices[trade - 1] % tiling.cluster == 0 && after % tiling.cluster == 0;
  return suits ? nullptr : unsuited;
}

/// Whether one kernel can run both passes, since their blocks are alike and form no clusters.
bool can_share_launch(const Tiling& first, const Tiling& second) {
  return first.threads == second.threads && first.resident_blocks == second.resident_blocks &&
         first.cluster == 1 && second.cluster == 1;
}

}  // namespace

std::int64_t Tiling::length() const {
  return std::reduce(radices.begin(), radices.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t Tiling::length_before_trade() const {
  const auto end =
      radices.begin() + std::min<std::ptrdiff_t>(steps_before_trade, std::ssize(radices));
  return std::reduce(radices.begin(), end, std::int64_t{1}, std::multiplies{});
}

std::string Tiling::radices_text() const {
  std::string list;
  for (const int radix : radices) list += text(list.empty() ? "" : "x", radix);
  return list.empty() ? "1" : list;
}

int largest_radix(const Transform& transform) {
  const bool pairs = transform.kind != Kind::complex && !transform.filter;
  return max_thread_bytes / complex_bytes(transform.precision) / (pairs ? 2 : 1) /
         (transform.summed ? 2 : 1);
}

int step_unit(const Tiling& tiling, const Role& role, int step) {
  const bool pairs = role.mirrors_share_threads() &&
                     step == (role.fix_up == FixUp::on_load ? 0 : tiling.steps() - 1);
  return (tiling.radices.empty() ? 1 : tiling.radices[step]) * (pairs ? 2 : 1);
}

int thread_points(const Tiling& tiling, const Role& role) {
  const std::int64_t all = tiling.block_points();
  std::int64_t most = 0;
  for (int step = 0; step < tiling.steps(); ++step) {
    const std::int64_t unit = step_unit(tiling, role, step);
    most = std::max(most, unit * ceil_divide(all, unit * tiling.threads));
  }
  return static_cast<int>(most);
}

int threads_for(const Tiling& tiling, const Role& role, int points) {
  const std::int64_t all = tiling.block_points();
  std::int64_t warps = 0;
  for (int step = 0; step < tiling.steps(); ++step) {
    const int unit = step_unit(tiling, role, step);
    warps = std::max(warps, ceil_divide(all, std::max(points / unit, 1) * unit * warp_threads));
  }
  return static_cast<int>(std::min<std::int64_t>(warps, INT32_MAX / warp_threads)) * warp_threads;
}

int sliding_frames(const Tiling& tiling, const Role& role) {
  const std::int64_t points = std::max<std::int64_t>(tiling.block_points() / tiling.threads, 1);
  return std::min(1 << std::min(tiling.line_bits, floor_log2(points)), 128 / role.point_bytes);
}

std::int64_t carry_points(const Tiling& tiling, const Role& role) {
  return role.overlap_adds() ? 2 * tiling.length() : 0;
}

int least_run_bytes(const Tiling& tiling, Side side) {
  if (!tiling.whole_cache_lines) return sector_bytes;
  // Other lengths ask for it because their runs end within sectors, which hardly slows loads.
  return side == Side::in && !is_power_of_two(tiling.length()) ? sector_bytes : cache_line_bytes;
}

std::vector<std::int64_t> pass_lengths(const Recipe& recipe) {
  std::vector<std::int64_t> lengths(recipe.passes.size());
  std::ranges::transform(recipe.passes, lengths.begin(), &Tiling::length);
  return lengths;
}

bool can_end_at(std::int64_t points, const std::vector<std::int64_t>& lengths) {
  for (const std::int64_t length : lengths) {
    if (points <= length) return length % points == 0;
    if (points % length != 0) return false;
    points /= length;
  }
  return false;
}

const char* why_invalid(const Tiling& tiling, const Role& role) {
  if (tiling.steps() > max_steps_with_stages) return "a pass has at most 4 steps";
  if (tiling.threads % warp_threads != 0 || tiling.threads <= warp_threads ||
      tiling.threads > max_block_threads) {
    return "a block has 64 to 1024 threads, in whole warps";
  }
  // Smaller tiles have too few digits to keep every step free of bank conflicts.
  if (tiling.line_bits < 0 || tiling.block_points() <= 128) {
    return "a tile has whole lines, and more than 128 points in each block";
  }
  if (tiling.block_points() > max_block_threads * max_thread_bytes ||
      thread_points(tiling, role) * role.point_bytes > max_thread_bytes) {
    return "a thread holds at most 64 points in fp32, and 32 in fp64";
  }
  if (tiling.resident_blocks < 1) return "at least one block is resident";
  if (role.mirror_lines && tiling.line_bits < 1) {
    return "the pass next to a real transform's spectrum has at least 2 lines";
  }

  return tiling.cluster == 1 ? nullptr : why_no_cluster(tiling, role);
}

const char* why_invalid(const Recipe& recipe, const Outline& outline) {
  const int count = recipe.count();
  const char* const misfit =
      "the radices multiply to the length of each axis in turn, or to half of it if it is halved";
  std::int64_t points = 1;
  for (int pass = 0; const Tiling& tiling : recipe.passes) {
    if (const char* rule = why_invalid(tiling, outline.role(pass++, count))) return rule;
    if (tiling.radices.empty() && count > 1) return "each of several passes has a stage";
    for (const int radix : tiling.radices) {
      points *= radix;
      if (!can_end_at(points, outline.lengths)) return misfit;
    }
  }
  if (count == 0 || points != outline.points()) return misfit;
  if (count > 1 && outline.role(0, 1).overlap_adds()) return "an OverlapAdd takes one pass";

  if (!recipe.joined) return nullptr;
  if (count < 2) return "it takes two passes to join";
  if (outline.sums) return "the passes of a sum do not join";
  if (outline.fix_up == FixUp::between && count > 2) {
    return "a real convolution joins only if it has two passes";
  }
  const int first = outline.first_joined(count);
  if (!can_share_launch(recipe.passes[first], recipe.passes[first + 1])) {
    return "joined passes have as many threads and blocks, and no clusters";
  }
  return nullptr;
}

Recipe with_portable_clusters(Recipe recipe) {
  for (Tiling& tiling : recipe.passes) {
    if (tiling.cluster <= portable_cluster_blocks) continue;
    tiling.cluster /= 2;
    tiling.threads *= 2;
    tiling.resident_blocks = std::max(tiling.resident_blocks / 2, 1);
  }
  return recipe;
}

bool obeys(const Recipe& recipe, const PlanOptions& options) {
  return std::ranges::all_of(recipe.passes, [&](const Tiling& tiling) {
    return tiling.stages() <= options.max_pass_stages &&
           (&tiling == recipe.passes.data() || tiling.stages() <= options.max_high_stages);
  });
}

}  // namespace stagefft::plans
