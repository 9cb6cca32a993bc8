#include "plans/tiling.hpp"

#include <algorithm>

#include "plans/device_limits.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {

std::vector<int> step_stages(const Tiling& tiling) {
  const auto room = [&](Fold place) {
    return tiling.register_bits - int{tiling.twins && tiling.fold == place};
  };
  const bool last_folds = tiling.twins && tiling.fold == Fold::on_store && tiling.steps() > 1;
  const int last = last_folds ? room(Fold::on_store) : 0;
  std::vector<int> counts = {std::min(tiling.stages - last, room(Fold::on_load))};
  int left = tiling.stages - last - counts[0];
  for (int steps = tiling.steps() - 1 - int{last_folds}; steps > 0; --steps) {
    counts.push_back(static_cast<int>(ceil_divide(left, steps)));
    left -= counts.back();
  }
  if (last_folds) counts.push_back(last);
  return counts;
}

std::vector<int> pass_stages(const Recipe& recipe) {
  std::vector<int> stages(recipe.passes.size());
  std::ranges::transform(recipe.passes, stages.begin(), &Tiling::stages);
  return stages;
}

void assign_role(Tiling& tiling, const Packed& packed, int number, int count) {
  const bool innermost = number + 1 == count;
  const bool folds = packed.fold == Fold::on_load ? number == 0 : innermost;
  tiling.fold = folds ? packed.fold : Fold::none;
  tiling.twins = tiling.fold != Fold::none && count > 1;
  tiling.convolves = packed.convolves() && innermost;
  tiling.sums = packed.summed && (packed.convolves() ? number == 0 : innermost);
}

void assign_roles(Recipe& recipe, const Packed& packed) {
  for (int number = 0; Tiling& tiling : recipe.passes) {
    assign_role(tiling, packed, number++, static_cast<int>(recipe.passes.size()));
  }
}

const char* flaw(const Tiling& tiling, int element_bytes) {
  constexpr int max_steps_with_stages = 4;
  constexpr int max_data_bytes = 256;  // 64 registers
  if (tiling.register_bits < 1 || tiling.register_bits > max_register_bits ||
      element_bytes << tiling.register_bits > max_data_bytes) {
    return "a thread holds 2 to 32 points in fp32, and 2 to 16 in fp64";
  }
  // Smaller tiles have too few bits to keep every step free of bank conflicts.
  if (tiling.line_bits < 0 || tiling.tile_bits() < 8) {
    return "a tile has whole lines, and at least 256 points";
  }
  if (tiling.steps() > max_steps_with_stages) return "a pass has at most 4 steps";
  if (tiling.thread_bits() <= lane_bits || tiling.thread_bits() > max_thread_bits) {
    return "a block has 64 to 1024 threads";
  }
  if (tiling.resident_blocks < 1) return "at least one block is resident";
  if (tiling.twins && (tiling.line_bits < 1 || tiling.register_bits < 2)) {
    return "the pass next to a real transform's spectrum has at least 2 lines and 4 points";
  }
  if (tiling.cluster_bits == 0) return nullptr;
  if (tiling.fold != Fold::none && !tiling.twins) {
    return "a real transform's only pass has no cluster";
  }
  if (tiling.convolves || tiling.sums) return "a pass that convolves or sums has no cluster";
  if (tiling.cluster_bits > max_cluster_bits) return "a cluster has at most 8 blocks";
  // The blocks trade elements in the first exchange, so no other may come before it, and the bits
  // that tell them apart must leave each block whole sectors on both sides.
  const int spared = tiling.cluster_bits + sector_bits(element_bytes);
  const int first_step = step_stages(tiling).front();
  if (tiling.whole_cache_lines || first_step < spared || tiling.stages < first_step + spared) {
    return "the cluster is too large for these stages and points, or asks for whole cache lines";
  }
  return nullptr;
}

bool can_share_launch(const Tiling& first, const Tiling& second) {
  return first.tile_bits() == second.tile_bits() && first.threads() == second.threads() &&
         first.resident_blocks == second.resident_blocks &&
         first.cluster_bits + second.cluster_bits == 0;
}

const char* flaw(const Recipe& recipe, int stages, int element_bytes) {
  const std::vector<Tiling>& passes = recipe.passes;
  for (const Tiling& tiling : passes) {
    if (const char* found = flaw(tiling, element_bytes)) return found;
    if (tiling.stages == 0 && passes.size() > 1) return "each of several passes has a stage";
    stages -= tiling.stages;
  }
  if (passes.empty() || stages != 0) {
    return "the passes' stages add up to log2 of the points, less one if they are real";
  }
  if (!recipe.joined) return nullptr;
  if (passes.size() < 2) return "it takes two passes to join";
  if (std::ranges::any_of(passes, &Tiling::sums)) return "the passes of a sum do not join";
  if (passes.back().fold == Fold::between && passes.size() > 2)
    return "a real convolution joins only if it has two passes";
  const Tiling& first = passes.begin()[recipe.producer()];
  const Tiling& second = passes.begin()[recipe.producer() + 1];
  if (!can_share_launch(first, second)) {
    return "joined passes have tiles of one size, as many threads and blocks, and no clusters";
  }
  return nullptr;
}

bool obeys(const Recipe& recipe, const PlanOptions& options) {
  return std::ranges::all_of(recipe.passes, [&](const Tiling& tiling) {
    return tiling.stages <= options.max_pass_stages &&
           (&tiling == recipe.passes.data() || tiling.stages <= options.max_high_stages);
  });
}

}  // namespace stagefft::plans
