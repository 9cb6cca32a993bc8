#include "plans/planner.hpp"

#include <algorithm>
#include <optional>

#include "plans/cost.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

using Grouping = std::vector<int>;

constexpr int max_register_bits = 5;
/// Besides the two steps without stages that a tile may need.
constexpr int max_steps_with_stages = 4;

/// The most stages that fit in one block.
int stages_on_chip(int element_bytes, const DeviceLimits& device) {
  int stages = 1;
  while (!list_tilings({.points = {.size = two_to(stages + 1)}}, element_bytes, device).empty()) {
    ++stages;
  }
  return stages;
}

/// Any number of low stages in the first pass, and the high ones shared evenly between as few
/// passes as can hold them, or one more.
std::vector<Grouping> list_groupings(int stages, int most_low, int most_high) {
  std::vector<Grouping> groupings;
  if (stages <= most_low) groupings.push_back({stages});
  // With five low stages, every later span is a multiple of a warp.
  const int fewest_low = std::min({lane_bits, most_low, std::max(stages - 1, 1)});
  for (int low = fewest_low; low <= std::min(most_low, stages - 1); ++low) {
    const int high = stages - low;
    const auto fewest = static_cast<int>(ceil_divide(high, most_high));
    for (int passes = fewest; passes <= std::min(fewest + 1, high); ++passes) {
      Grouping grouping = {low};
      for (int pass = 0; pass < passes; ++pass) grouping.push_back((high + pass) / passes);
      groupings.push_back(grouping);
    }
  }
  return groupings;
}

}  // namespace

std::vector<Tiling> list_tilings(const Traversal& traversal, int element_bytes,
                                 const DeviceLimits& device) {
  const int stages = ceil_log2(traversal.points.size);
  std::vector<Tiling> tilings;
  for (int register_bits = 1; register_bits <= max_register_bits; ++register_bits) {
    for (int thread_bits = lane_bits + 1; thread_bits <= max_thread_bits; ++thread_bits) {
      Tiling tiling{.stages = stages,
                    .line_bits = thread_bits + register_bits - stages,
                    .register_bits = register_bits};
      if (tiling.line_bits < 0 || tiling.steps() > max_steps_with_stages) continue;
      tiling.resident_blocks = blocks_that_fit(tiling, traversal, element_bytes, device);
      if (tiling.resident_blocks == 0) continue;
      tilings.push_back(tiling);
      tiling.whole_cache_lines = true;
      tilings.push_back(tiling);
    }
  }
  return tilings;
}

std::vector<Candidate> list_candidates(const Transform& transform, const DeviceLimits& device,
                                       const PlanOptions& options) {
  const int element_bytes = complex_bytes(transform.precision);
  const int most_low = std::min(options.max_pass_stages, stages_on_chip(element_bytes, device));
  const int most_high = std::min(options.max_high_stages, most_low);

  std::vector<Candidate> candidates;
  for (const Grouping& grouping : list_groupings(transform.stages(), most_low, most_high)) {
    Candidate& candidate = candidates.emplace_back();
    for (const Traversal& traversal : traverse_all(transform, grouping)) {
      const auto cost = [&](const Tiling& tiling) {
        return estimate_cost(tiling, traversal, element_bytes);
      };
      candidate.recipe.push_back(
          std::ranges::min(list_tilings(traversal, element_bytes, device), {}, cost));
      candidate.cost += cost(candidate.recipe.back());
    }
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  return candidates;
}

Schedule choose_schedule(const Transform& transform, const DeviceLimits& device,
                         const PlanOptions& options) {
  return make_schedule(transform, list_candidates(transform, device, options).front().recipe);
}

}  // namespace stagefft::plans
