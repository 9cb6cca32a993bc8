// The search has three rounds:
// - It times the cost model's best few splits of the stages into passes, and the default
//   recipe. For a small problem it also times those that promise the least latency.
// - For the fastest of those, the *finalists*, it times other tilings. It varies one *choice* at a
//   time, which is the tiling of one pass or of a joined pair.
// - It times the improved finalists against each other and the default recipe.

#include "fft/gpu/tuning/tuner.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "fft/gpu/tuning/testbed.hpp"
#include "plans/search/candidates.hpp"
#include "plans/search/planner.hpp"
#include "plans/search/small_batch.hpp"

namespace stagefft::gpu {
namespace {

using plans::Candidate;
using plans::Recipe;

constexpr std::size_t splits_timed = 12;
constexpr std::size_t splits_refined = 3;
/// How many tilings are timed for a choice: if it is the recipe's only one, and if it is not.
constexpr std::size_t variations_timed_alone = 56;
constexpr std::size_t variations_timed = 14;
/// A candidate is dropped if its estimated, or measured, time is this many times the best.
constexpr double hopeless_estimate = 1.3;
constexpr double hopeless_time = 1.15;

/// Of candidates sorted by cost, the first few that would run different kernels.
std::vector<Recipe> promising(const std::vector<Candidate>& candidates, std::size_t most,
                              const Testbed& testbed) {
  std::vector<Recipe> recipes;
  std::set<std::string> seen;
  for (const Candidate& candidate : candidates) {
    if (recipes.size() == most || candidate.cost > hopeless_estimate * candidates.front().cost) {
      break;
    }
    if (seen.insert(testbed.fingerprint(candidate.recipe)).second) {
      recipes.push_back(candidate.recipe);
    }
  }
  return recipes;
}

/// Gives each finalist the fastest tiling for each of its choices.
std::vector<Recipe> refine(std::vector<Recipe> finalists, const Testbed& testbed,
                           const plans::DeviceLimits& device) {
  std::vector<std::vector<Recipe>> shortlists;
  for (const Recipe& finalist : finalists) {
    const int choices = plans::choice_count(finalist);
    for (int choice = 0; choice < choices; ++choice) {
      shortlists.push_back(
          promising(plans::list_variations(testbed.sample(), device, finalist, choice),
                    choices == 1 ? variations_timed_alone : variations_timed, testbed));
      shortlists.back().push_back(finalist);
    }
  }
  testbed.compile(shortlists);

  auto shortlist = shortlists.begin();
  for (Recipe& finalist : finalists) {
    for (int choice = 0; choice < plans::choice_count(finalist); ++choice) {
      plans::adopt(finalist, testbed.fastest(*shortlist++), testbed.sample(), choice);
    }
  }
  return finalists;
}

}  // namespace

Recipe tune(const Runtime& runtime, const plans::GpuProblem& problem, const PlanOptions& options) {
  const Testbed testbed(runtime, problem);
  const plans::DeviceLimits device = runtime.context_limits();

  std::vector<Recipe> splits = promising(
      plans::list_candidates(problem, device, options, hopeless_estimate), splits_timed, testbed);
  if (plans::size_class(problem, splits.front(), device)) {
    const std::vector<Recipe> quick =
        plans::list_for_small_batches(splits.front(), problem, problem.bytes(), device, options);
    std::ranges::copy(quick | std::views::take(splits_timed), std::back_inserter(splits));
  }
  const Recipe by_default = plans::choose_recipe(problem, device, options);
  if (std::ranges::count(splits, by_default) == 0) splits.push_back(by_default);
  const std::vector<Timing> timed = testbed.time_each(splits);
  std::vector<Recipe> finalists;
  for (const Timing& candidate : timed) {
    if (finalists.size() == splits_refined ||
        candidate.seconds > hopeless_time * timed.front().seconds)
      break;
    finalists.push_back(candidate.recipe);
  }

  finalists = refine(finalists, testbed, device);
  finalists.push_back(by_default);
  return testbed.fastest(finalists);
}

}  // namespace stagefft::gpu
