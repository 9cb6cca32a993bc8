#include "plans/recipe/recipe.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"

namespace stagefft::plans {
namespace {

int first_step_stages(const Tiling& tiling, const Role& role, int stages) {
  return std::min(stages,
                  tiling.register_bits - int{role.mirror_lines && role.fix_up == FixUp::on_load});
}

int last_step_stages(const Tiling& tiling, const Role& role) {
  const bool fixes_up =
      role.mirror_lines && role.fix_up == FixUp::on_store && step_count(tiling, role) > 1;
  return fixes_up ? tiling.register_bits - 1 : 0;
}

}  // namespace

int step_count(const Tiling& tiling, const Role& role) {
  const int bits = tiling.stages + int{role.mirrors_share_threads()};
  return tiling.stages == 0 ? 1 : (bits + tiling.register_bits - 1) / tiling.register_bits;
}

std::vector<int> step_stages(const Tiling& tiling, const Role& role) {
  const int last = last_step_stages(tiling, role);
  std::vector<int> counts = {first_step_stages(tiling, role, tiling.stages - last)};
  int left = tiling.stages - last - counts[0];
  for (int steps = step_count(tiling, role) - 1 - int{last > 0}; steps > 0; --steps) {
    counts.push_back(static_cast<int>(ceil_divide(left, steps)));
    left -= counts.back();
  }
  if (last > 0) counts.push_back(last);
  return counts;
}

std::vector<int> pass_stages(const Recipe& recipe) {
  std::vector<int> stages(recipe.passes.size());
  std::ranges::transform(recipe.passes, stages.begin(), &Tiling::stages);
  return stages;
}

const char* why_invalid(const Tiling& tiling, const Role& role) {
  constexpr int max_steps_with_stages = 4;
  constexpr int max_data_bytes = 256;  // 64 registers
  if (tiling.register_bits < 1 || tiling.register_bits > max_register_bits ||
      role.point_bytes << tiling.register_bits > max_data_bytes) {
    return "a thread holds 2 to 32 points in fp32, and 2 to 16 in fp64";
  }
  // Smaller tiles have too few bits to keep every step free of bank conflicts.
  if (tiling.line_bits < 0 || tiling.tile_bits() < 8) {
    return "a tile has whole lines, and at least 256 points";
  }
  if (step_count(tiling, role) > max_steps_with_stages) return "a pass has at most 4 steps";
  if (tiling.thread_bits() <= lane_bits || tiling.thread_bits() > max_thread_bits) {
    return "a block has 64 to 1024 threads";
  }
  if (tiling.resident_blocks < 1) return "at least one block is resident";
  if (role.mirror_lines && (tiling.line_bits < 1 || tiling.register_bits < 2)) {
    return "the pass next to a real transform's spectrum has at least 2 lines and 4 points";
  }
  if (tiling.cluster_bits == 0) return nullptr;
  if (role.fix_up != FixUp::none && !role.mirror_lines) {
    return "a real transform's only pass has no cluster";
  }
  if (role.convolves || role.sums) return "a pass that convolves or sums has no cluster";
  if (tiling.cluster_bits > max_cluster_bits) return "a cluster has at most 8 blocks";
  // The blocks trade points in the first exchange, so no other exchange may come before it. The
  // first step, and the steps after it, must each have enough stages to number the blocks and still
  // leave every block whole sectors of memory.
  const int needed = tiling.cluster_bits + sector_bits(role.point_bytes);
  const int first = first_step_stages(tiling, role, tiling.stages - last_step_stages(tiling, role));
  if (tiling.whole_cache_lines || first < needed || tiling.stages - first < needed) {
    return "the cluster is too large for these stages and points, or asks for whole cache lines";
  }
  return nullptr;
}

const char* why_invalid(const Recipe& recipe, const Outline& outline) {
  const int count = recipe.count();
  int stages = 0;
  for (int pass = 0; const Tiling& tiling : recipe.passes) {
    if (const char* rule = why_invalid(tiling, outline.role(pass++, count))) return rule;
    if (tiling.stages == 0 && count > 1) return "each of several passes has a stage";
    stages += tiling.stages;
  }
  if (count == 0 || stages != outline.stages) {
    return "the passes' stages add up to log2 of the points, less one if they are real";
  }
  if (!recipe.joined) return nullptr;
  if (count < 2) return "it takes two passes to join";
  if (outline.sums) return "the passes of a sum do not join";
  if (outline.fix_up == FixUp::between && count > 2) {
    return "a real convolution joins only if it has two passes";
  }
  const int first = outline.first_joined(count);
  if (!can_share_launch(recipe.passes[first], recipe.passes[first + 1])) {
    return "joined passes have tiles of one size, as many threads and blocks, and no clusters";
  }
  return nullptr;
}

bool can_share_launch(const Tiling& first, const Tiling& second) {
  return first.tile_bits() == second.tile_bits() && first.threads() == second.threads() &&
         first.resident_blocks == second.resident_blocks &&
         first.cluster_bits + second.cluster_bits == 0;
}

bool obeys(const Recipe& recipe, const PlanOptions& options) {
  return std::ranges::all_of(recipe.passes, [&](const Tiling& tiling) {
    return tiling.stages <= options.max_pass_stages &&
           (&tiling == recipe.passes.data() || tiling.stages <= options.max_high_stages);
  });
}

}  // namespace stagefft::plans
