#include "plans/search/small_batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "plans/base/powers.hpp"
#include "plans/passes/tile_layout.hpp"
#include "plans/search/cost.hpp"
#include "plans/search/splits.hpp"
#include "plans/search/tilings.hpp"

namespace stagefft::plans {
namespace {

/// The host takes this many microseconds to queue a launch.
constexpr double host_time = 3.8;
/// Of the longest line worth trying in one of several passes, which fills a block.
constexpr int most_small_tile_bits = 14;

/// Of a pass on data that is in L2. The constants are fitted to an H200; see docs/tuning.md.
double microseconds(const Demand& pass, const Tiling& tiling, const Role& role, std::int64_t bytes,
                    const DeviceLimits& device) {
  const bool trades = tiling.cluster > 1;
  const auto blocks = static_cast<double>(
      ceil_divide(bytes, tiling.tile_points() * role.point_bytes) * tiling.cluster);
  // Large clusters leave some multiprocessors unused.
  const double each = blocks / (device.multiprocessors * (tiling.cluster > 2 ? 0.88 : 1));
  const double waves = std::max(each / tiling.resident_blocks, 1.0);
  const double one_block = (0.03 * pass.code) + (0.018 * pass.tile_kib) +
                           (0.071 * (tiling.steps() - 1)) +
                           (trades && (role.fix_up != FixUp::none || role.convolves) ? 0.67 : 0);
  const double for_each_kib = (0.071 * (pass.compute + pass.unhidden)) + (trades ? 0.024 : 0) +
                              (0.037 * std::max(pass.memory - 1.05, 0.0));
  const double in_l2 = 0.034 * pass.memory * blocks * pass.tile_kib / device.multiprocessors;
  return 1.02 + (waves * one_block) + (std::ceil(each) * (0.021 + (for_each_kib * pass.tile_kib))) +
         in_l2;
}

/// What decides a pass's rounding, besides where its steps end: the order of its stages, and
/// whether a step with no stages does the real fix-up.
std::pair<std::vector<int>, bool> rounding_of(const Pass& pass) {
  TileLayout layout = arrange(pass);
  layout.radices.resize(pass.tiling.stages());
  const FixUp fix_up = pass.role.fix_up;
  const Step& step = fix_up == FixUp::on_load ? layout.steps.front() : layout.steps.back();
  return {layout.radices, fix_up != FixUp::none && step.stages == 0};
}

class Search {
 public:
  Search(const GpuProblem& problem, std::int64_t most_bytes, const DeviceLimits& device)
      : problem_(problem), device_(device) {
    for (const int divisor : {1, 2, 4, 6})
      sizes_.push_back(std::max(most_bytes / divisor, problem.transform_bytes()));
  }

  /// Tries these passes with any tilings.
  void try_split(const Split& split) {
    Chain chain = chain_of(problem_, split, device_);
    Recipe recipe;
    for (int number = 0; number < std::ssize(split); ++number) {
      const std::optional<Tiling> best =
          quickest(chain, number, list_tilings(chain.passes[number], device_),
                   [](const Pass& /*pass*/) { return true; });
      if (!best) return;
      recipe.passes.push_back(*best);
    }
    add(recipe, chain);
  }

  /// Tries these passes with any tilings that round as theirs do.
  void try_steps(Recipe recipe) {
    Chain chain = chain_of(problem_, pass_lengths(recipe), device_);
    for (int number = 0; Tiling& tiling : recipe.passes) {
      const Pass& pass = chain.passes[number];
      const bool is_complete = tiling.threads > 0;
      chain.set_tiling(number, is_complete ? tiling : Tiling{tiling.radices, 8, 64});
      const auto rounding = rounding_of(pass);
      std::vector<Tiling> tilings = list_tilings(pass, tiling.radices, device_);
      if (is_complete) tilings.push_back(tiling);
      const std::optional<Tiling> best = quickest(
          chain, number++, tilings, [&](const Pass& other) { return rounding_of(other) == rounding; });
      if (!best) return;
      tiling = *best;
    }
    add(recipe, chain);
  }

  /// Quickest first.
  [[nodiscard]] const std::multimap<double, Recipe>& recipes() const { return recipes_; }

 private:
  /// The mean over the class's sizes, which counts the smaller ones for more.
  [[nodiscard]] double time_of(const Pass& pass) const {
    const Demand demand = demand_of(pass);
    double sum = 0;
    double weights = 0;
    for (const std::int64_t bytes : sizes_) {
      const double weight = 1 / std::sqrt(static_cast<double>(bytes));
      sum += weight * microseconds(demand, pass.tiling, pass.role, bytes, device_);
      weights += weight;
    }
    return sum / weights;
  }

  /// Also gives that tiling to the chain. `suits(pass)` is slow, so it is asked as seldom as can be.
  template <class Suits>
  std::optional<Tiling> quickest(Chain& chain, int number, const std::vector<Tiling>& tilings,
                                 Suits suits) const {
    std::multimap<double, Tiling> ranked;
    for (const Tiling& tiling : tilings) {
      chain.set_tiling(number, tiling);
      double time = 0;
      for (const Pass& pass : chain.passes) time += pass.in_recipe == number ? time_of(pass) : 0;
      ranked.emplace(time, tiling);
    }
    for (const auto& [time, tiling] : ranked) {
      chain.set_tiling(number, tiling);
      if (can_coalesce(chain, number) && suits(chain.passes[number])) return tiling;
    }
    return std::nullopt;
  }

  /// A graph's replay and calls that come back to back count alike. The host may limit the latter.
  void add(const Recipe& recipe, const Chain& chain) {
    double time = 0;
    for (const Pass& pass : chain.passes) time += time_of(pass);
    recipes_.emplace(time + std::max(time, host_time * chain.trips()), recipe);
  }

  const GpuProblem& problem_;
  const DeviceLimits& device_;
  std::vector<std::int64_t> sizes_;
  std::multimap<double, Recipe> recipes_;
};

/// The ways to have the recipe's steps in two passes, whose tilings have only their radices. Stages
/// round the same wherever passes divide the steps, unless a pass has other duties.
std::vector<Recipe> regrouped(const Recipe& recipe, const Outline& outline) {
  std::vector<Recipe> recipes;
  // An odd prime in a cluster changes the order of a step's stages.
  if (outline.fix_up != FixUp::none || outline.convolves || outline.sums || outline.frames ||
      !std::ranges::all_of(recipe.passes, is_power_of_two, &Tiling::cluster))
    return recipes;
  std::vector<int> steps;
  for (const Tiling& tiling : recipe.passes)
    std::ranges::copy(tiling.radices, std::back_inserter(steps));
  for (auto cut = steps.begin(); cut != steps.end() && ++cut != steps.end();) {
    if (std::max(cut - steps.begin(), steps.end() - cut) <= max_steps_with_stages)
      recipes.push_back({{{.radices = {steps.begin(), cut}}, {.radices = {cut, steps.end()}}}});
  }
  return recipes;
}

}  // namespace

std::optional<std::int64_t> size_class(const GpuProblem& problem, const Recipe& large,
                                       const DeviceLimits& device) {
  const std::int64_t small = std::int64_t{device.multiprocessors} * (24 << 10);
  const std::int64_t medium = std::int64_t{device.multiprocessors} * (128 << 10);
  if (problem.bytes() > device.l2_bytes || problem.transform_bytes() > medium) return std::nullopt;
  if (problem.bytes() <= small) return small;
  // Passes do not join while the data fits in L2, so `large` would need further kernels there.
  return problem.bytes() <= medium || large.joined ? std::optional(medium) : std::nullopt;
}

Recipe for_small_batches(const Recipe& large, const GpuProblem& problem, std::int64_t most_bytes,
                         const DeviceLimits& device, const PlanOptions& options) {
  Recipe apart{large.passes};
  for (Tiling& tiling : apart.passes) tiling.prefetches = false;
  Search search(problem, most_bytes, device);
  search.try_steps(apart);
  if (problem.axes.size() == 1 || problem.sums || problem.frames) {
    for (const Recipe& recipe : regrouped(large, problem)) search.try_steps(recipe);
  } else {
    const int most_low = std::min(options.max_pass_stages, most_small_tile_bits);
    for (const Split& split :
         list_splits(problem, most_low, std::min(options.max_high_stages, most_low))) {
      if (split.size() <= std::max(problem.axes.size(), large.passes.size()) &&
          std::ranges::max(split) <= two_to(most_tile_bits))
        search.try_split(split);
    }
  }
  for (const auto& [time, recipe] : search.recipes()) {
    if (obeys(recipe, options) && why_invalid(recipe, problem) == nullptr) return recipe;
  }
  return apart;
}

}  // namespace stagefft::plans
