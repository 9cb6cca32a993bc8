#include "plans/search/splits.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/base/powers.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft::plans {
namespace {

/// Any number of stages in the first pass, and the rest shared evenly between as few passes as can
/// hold them, or one more.
std::vector<Split> first_and_rest(int stages, int most_first, int most_rest) {
  std::vector<Split> splits;
  // After five stages, the columns that later passes work down are at least a warp wide.
  for (int first = std::min(most_first, stages - 1); first >= std::min(lane_bits, most_first);
       --first) {
    const int rest = stages - first;
    const auto fewest = static_cast<int>(ceil_divide(rest, most_rest));
    for (int passes = fewest; passes <= std::min(fewest + 1, rest); ++passes) {
      Split split = {first};
      for (int pass = 0; pass < passes; ++pass) split.push_back((rest + pass) / passes);
      splits.push_back(split);
    }
  }
  return splits;
}

/// The numbers of stages after which a pass may end. An axis of up to `most_whole` stages is never
/// cut, since an axis that is cut between passes needs a workspace in place.
std::vector<int> allowed_ends(const GpuProblem& problem, int most_whole) {
  std::vector<int> ends;
  int done = 0;
  for (const Axis& axis : problem.axes) {
    const int stages = ceil_log2(axis.size);
    for (int stage = 1; stage <= stages; ++stage) {
      if (stage == stages || stages > most_whole) ends.push_back(done + stage);
    }
    done += stages;
  }
  return ends;
}

/// Moves the end of each pass to the nearest of `ends` that keeps it within its cap, and adds
/// passes for any stages that are left over.
Split snapped(const Split& wanted, const std::vector<int>& ends, int most_low, int most_high) {
  Split split;
  int aim = 0;
  for (int done = 0; done < ends.back(); done += split.back()) {
    aim = split.size() < wanted.size() ? aim + wanted[split.size()] : ends.back();
    const int furthest = done + (split.empty() ? most_low : most_high);
    const auto end = std::ranges::min_element(std::ranges::upper_bound(ends, done),
                                              std::ranges::upper_bound(ends, furthest), {},
                                              [&](int each) { return std::abs(each - aim); });
    split.push_back(*end - done);
  }
  return split;
}

}  // namespace

std::vector<Split> list_splits(const GpuProblem& problem, int most_low, int most_high) {
  const int stages = problem.stages;
  std::vector<Split> wanted = first_and_rest(stages, most_low, most_high);
  const bool several_axes = problem.axes.size() > 1;
  if (several_axes || problem.fix_up == FixUp::on_store || problem.convolves || problem.summed) {
    // Here the last pass is special too, so let it be the one with any number of stages.
    for (Split split : first_and_rest(stages, most_high, most_high)) {
      std::ranges::reverse(split);
      wanted.push_back(split);
    }
  }
  // Among several axes, one stays whole if the largest tile holds 16 columns of it.
  const int most_whole = std::min(most_high, std::max(most_low - 4, 10));
  const std::vector<int> ends = allowed_ends(problem, several_axes ? most_whole : 0);
  std::vector<Split> splits = {{stages}};
  for (const Split& each : wanted) {
    const Split split = snapped(each, ends, most_low, most_high);
    if (std::ranges::count(splits, split) == 0) splits.push_back(split);
  }
  return splits;
}

}  // namespace stagefft::plans
