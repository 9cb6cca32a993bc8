// The search has three rounds: the best groupings by the cost model; other tilings for each launch
// of the fastest few; and those groupings again with each launch's winner.

#include "fft/gpu/tuner.hpp"

#include <algorithm>
#include <set>

#include "fft/gpu/testbed.hpp"
#include "plans/candidates.hpp"
#include "plans/planner.hpp"
#include "plans/spread.hpp"

namespace stagefft::gpu {
namespace {

using plans::Candidate;
using plans::Recipe;

constexpr std::size_t groupings_timed = 12;
constexpr std::size_t groupings_refined = 3;
/// For each launch, if it is the only one and if it is not.
constexpr std::size_t variations_timed_alone = 56;
constexpr std::size_t variations_timed = 14;
/// What is estimated, or measured, this many times slower than the best is not pursued.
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

/// Each finalist with the fastest tiling for each of its launches.
std::vector<Recipe> refine(std::vector<Recipe> finalists, const Testbed& testbed,
                           const plans::DeviceLimits& device) {
  std::vector<std::vector<Recipe>> contests;
  for (const Recipe& finalist : finalists) {
    const std::size_t launches = plans::launch_count(finalist);
    for (std::size_t launch = 0; launch < launches; ++launch) {
      contests.push_back(
          promising(plans::list_variations(testbed.sample(), device, finalist, launch),
                    launches == 1 ? variations_timed_alone : variations_timed, testbed));
      contests.back().push_back(finalist);
    }
  }
  testbed.compile(contests);

  auto contest = contests.begin();
  for (Recipe& finalist : finalists) {
    for (std::size_t launch = 0; launch < plans::launch_count(finalist); ++launch) {
      plans::adopt(finalist, testbed.winner(*contest++), launch);
    }
  }
  return finalists;
}

}  // namespace

Recipe tune(const Runtime& runtime, const plans::Transform& transform, const PlanOptions& options) {
  const Testbed testbed(runtime, transform);
  const plans::DeviceLimits device = runtime.context_limits();

  std::vector<Recipe> groupings =
      promising(plans::list_candidates(transform, device, options), groupings_timed, testbed);
  for (Recipe& recipe : groupings) recipe = plans::spread(recipe, transform, device, options);
  const std::vector<Candidate> timed = testbed.race(groupings);
  std::vector<Recipe> finalists;
  for (const Candidate& candidate : timed) {
    if (finalists.size() == groupings_refined ||
        candidate.cost > hopeless_time * timed.front().cost)
      break;
    finalists.push_back(candidate.recipe);
  }

  finalists = refine(finalists, testbed, device);
  finalists.push_back(plans::choose_recipe(transform, device, options));
  return testbed.winner(finalists);
}

}  // namespace stagefft::gpu
