#include "plans/search/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "plans/base/powers.hpp"
#include "plans/passes/chunks.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/cost.hpp"
#include "plans/search/splits.hpp"

namespace stagefft::plans {
namespace {

/// Every tiling of so many stages that the device can run, each with the safe number of blocks.
std::vector<Tiling> list_tilings(int stages, const Role& role, const DeviceLimits& device) {
  std::vector<Tiling> tilings;
  for (int cluster_bits = 0; 1 << cluster_bits <= device.blocks_per_cluster; ++cluster_bits) {
    for (int register_bits = 1; register_bits <= max_register_bits; ++register_bits) {
      for (int thread_bits = lane_bits + 1; thread_bits <= max_thread_bits; ++thread_bits) {
        Tiling tiling{.stages = stages,
                      .line_bits = cluster_bits + thread_bits + register_bits - stages,
                      .register_bits = register_bits,
                      .cluster_bits = cluster_bits};
        if (why_invalid(tiling, role) != nullptr) continue;
        tiling.resident_blocks = safe_blocks(tiling, role, device);
        if (tiling.resident_blocks > 0) tilings.push_back(tiling);
      }
    }
  }
  return tilings;
}

std::vector<Tiling> list_tilings(const Recipe& recipe, int pass, const Outline& outline,
                                 const DeviceLimits& device) {
  return list_tilings(recipe.passes[pass].stages, outline.role(pass, recipe.count()), device);
}

/// The cost is infinite if the recipe asks for a join that would not happen.
Candidate price(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device) {
  const Chain chain = main_chain(problem, recipe, device);
  const bool as_asked = recipe.joined == chain.join.has_value();
  return {recipe, as_asked ? cost_of(chain, device) : std::numeric_limits<double>::infinity(),
          chain.trips()};
}

/// The cheapest recipe with these passes and no join. Empty if some pass is too large for the
/// device.
std::optional<Candidate> best_apart(const GpuProblem& problem, const Split& split,
                                    const DeviceLimits& device) {
  Recipe recipe;
  for (const int stages : split) recipe.passes.push_back({.stages = stages});
  // Without a join, the passes' addressing does not depend on their tilings.
  Chain chain = main_chain(problem, recipe, device);
  for (int number = 0; number < recipe.count(); ++number) {
    const std::vector<Tiling> tilings = list_tilings(recipe, number, problem, device);
    if (tilings.empty()) return std::nullopt;
    const auto try_tiling = [&](const Tiling& tiling) {
      double cost = 0;
      for (Pass& pass : chain.passes) {  // a convolution may run it twice
        if (pass.in_recipe != number) continue;
        pass.tiling = tiling;
        cost += cost_of(pass);
      }
      return cost;
    };
    std::vector<double> costs(tilings.size());
    std::ranges::transform(tilings, costs.begin(), try_tiling);
    Tiling& best = recipe.passes[number] = tilings[std::ranges::min_element(costs) - costs.begin()];
    // A block that has a multiprocessor to itself leaves memory idle unless it prefetches.
    best.prefetches = best.resident_blocks == 1 && chain.passes[number].addressing.load.count == 0;
    try_tiling(best);
  }
  return Candidate{recipe, cost_of(chain, device), chain.trips()};
}

/// The recipe with two passes joined, in every way that works.
std::vector<Candidate> list_joins(const GpuProblem& problem, Recipe recipe,
                                  const DeviceLimits& device) {
  std::vector<Candidate> candidates;
  if (recipe.count() < 2) return candidates;
  recipe.joined = true;
  const int first = problem.first_joined(recipe.count());
  // Columns are taken one or two cache lines at a time.
  const bool columns = has_columns(split_into_digits(problem, pass_stages(recipe)), first);
  const int narrowest = columns ? ceil_log2(cache_line_bytes / problem.point_bytes) : 0;
  const std::vector<Tiling> seconds = list_tilings(recipe, first + 1, problem, device);
  for (const Tiling& one : list_tilings(recipe, first, problem, device)) {
    for (const Tiling& other : seconds) {
      if (!can_share_launch(one, other)) continue;
      recipe.passes[first] = one;
      recipe.passes[first + 1] = other;
      if (why_invalid(recipe, problem) != nullptr) continue;
      for (int wider = 0; wider <= int{columns}; ++wider) {
        recipe.width_bits = narrowest + wider;
        const Candidate candidate = price(problem, recipe, device);
        if (std::isfinite(candidate.cost)) candidates.push_back(candidate);
      }
    }
  }
  return candidates;
}

/// A tiling, and its combinations with the options that the cost model cannot judge.
std::vector<Tiling> with_unmodelled_options(const Tiling& tiling, const Role& role,
                                            const DeviceLimits& device) {
  std::vector<Tiling> tilings = {tiling};
  const auto add = [&](auto Tiling::* field, auto value) {
    for (Tiling changed : std::vector(tilings)) {
      changed.*field = value;
      if (why_invalid(changed, role) == nullptr) tilings.push_back(changed);
    }
  };
  const int most = most_blocks(tiling, role, device);
  if (most > tiling.resident_blocks) {
    add(&Tiling::resident_blocks, tiling.resident_blocks <= 4 ? tiling.resident_blocks + 1 : most);
  }
  if (tiling.resident_blocks <= 2) add(&Tiling::prefetches, true);
  add(&Tiling::whole_cache_lines, true);
  return tilings;
}

/// The first pass of a choice, and whether that choice is the join.
std::pair<int, bool> locate(const Recipe& recipe, const Outline& outline, int choice) {
  const int first = recipe.joined ? outline.first_joined(recipe.count()) : recipe.count();
  return {choice + int{choice > first}, choice == first};
}

}  // namespace

std::vector<Candidate> list_candidates(const GpuProblem& problem, const DeviceLimits& device,
                                       const PlanOptions& options) {
  // The most stages that a pass can have, even if it has every duty at once.
  Role busiest = problem.role(0, 1);
  busiest.mirror_lines = busiest.fix_up != FixUp::none;
  int most = std::clamp(problem.stages, 1, options.max_pass_stages);
  while (list_tilings(most, busiest, device).empty()) --most;
  const int most_high = std::min(options.max_high_stages, most);

  const GpuProblem large = as_large_batch(problem, device);
  std::vector<Candidate> candidates;
  double cheapest = std::numeric_limits<double>::infinity();
  for (const Split& split : list_splits(large, most, most_high)) {
    // Each pass costs at least 1. Skip a split that would lose even if its joined passes were free.
    const int passes = large.passes_run(static_cast<int>(split.size()));
    if (passes > cheapest + large.passes_run(2)) continue;
    const std::optional<Candidate> apart = best_apart(large, split, device);
    if (!apart || !obeys(apart->recipe, options)) continue;
    candidates.push_back(*apart);
    cheapest = std::min(cheapest, apart->cost);
    // A caller who caps the high stages at 1 asks for the textbook scheme, a launch for each.
    if (most_high == 1) continue;
    const std::vector<Candidate> joins = list_joins(large, apart->recipe, device);
    if (!joins.empty()) candidates.push_back(std::ranges::min(joins, {}, &Candidate::cost));
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  return candidates;
}

std::vector<Candidate> list_variations(const GpuProblem& problem, const DeviceLimits& device,
                                       const Recipe& recipe, int choice) {
  const GpuProblem large = as_large_batch(problem, device);
  const auto [pass, is_join] = locate(recipe, large, choice);
  std::vector<Candidate> variations;
  if (is_join) {
    variations = list_joins(large, recipe, device);
  } else {
    Recipe varied = recipe;
    const Role role = large.role(pass, recipe.count());
    for (const Tiling& safe : list_tilings(recipe, pass, large, device)) {
      for (const Tiling& tiling : with_unmodelled_options(safe, role, device)) {
        varied.passes[pass] = tiling;
        variations.push_back(price(large, varied, device));
      }
    }
  }
  std::ranges::stable_sort(variations, {}, &Candidate::cost);
  return variations;
}

void adopt(Recipe& recipe, const Recipe& variation, const Outline& outline, int choice) {
  const auto [pass, is_join] = locate(recipe, outline, choice);
  std::copy_n(variation.passes.begin() + pass, is_join ? 2 : 1, recipe.passes.begin() + pass);
  if (is_join) recipe.width_bits = variation.width_bits;
}

}  // namespace stagefft::plans
