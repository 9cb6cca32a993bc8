#include "plans/search/small_batch.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "plans/base/powers.hpp"
#include "plans/passes/chunks.hpp"
#include "plans/passes/tile_layout.hpp"
#include "plans/search/cost.hpp"
#include "plans/search/splits.hpp"
#include "plans/search/tilings.hpp"

namespace stagefft::plans {
namespace {

/// The host takes this many microseconds to queue a launch.
constexpr double host_time = 3.8;
/// One of several passes has lines of at most 2^14 points, which fill a block.
constexpr int most_small_tile_bits = 14;
/// Cutting one of several axes takes a workspace in place, so it must gain this much. Along one
/// axis, a further pass is often the only way to fill the GPU, and has no such handicap.
constexpr double least_gain_of_a_cut = 1.1;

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

/// Whether a cluster would share several whole rows, which are quicker in blocks of their own.
bool trades_needlessly(const Pass& pass) {
  return pass.tiling.cluster > 1 && pass.lines_per_tile() > 1 &&
         pass.addressing.load.count + pass.addressing.store.count == 0;
}

/// Collects the quickest recipe for each of some ways to divide the stages among passes.
class Search {
 public:
  /// A class is judged at four sizes, down to about where the next one takes over.
  Search(const GpuProblem& problem, std::int64_t most_bytes, const DeviceLimits& device)
      : problem_(problem), device_(device) {
    for (const int divisor : {1, 2, 4, 6})
      sizes_.push_back(std::max(most_bytes / divisor, problem.transform_bytes()));
  }

  /// With any tilings.
  void try_split(const Split& split) {
    add_quickest(
        chain_of(problem_, split, device_),
        [&](const Pass& pass) { return list_tilings(pass, device_); },
        [](const Pass& /*pass*/) { return true; });
  }

  /// With the recipe's steps, and along one axis with its rounding too. If it `has_tilings`, and
  /// not only radices, those are tried as well.
  void try_steps(const Recipe& recipe, bool has_tilings) {
    const Chain chain = main_chain(problem_, recipe, device_);
    const auto tilings_for = [&](const Pass& pass) {
      std::vector<Tiling> tilings = list_tilings(pass, pass.tiling.radices, device_);
      if (has_tilings) tilings.push_back(pass.tiling);
      return tilings;
    };
    add_quickest(chain, tilings_for, [&](const Pass& pass) {
      return problem_.axes.size() > 1 ||
             rounding_of(pass) == rounding_of(chain.passes[pass.in_recipe]);
    });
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

  template <class TilingsFor, class Allows>
  void add_quickest(const Chain& chain, TilingsFor tilings_for, Allows allows) {
    const auto suits = [&](const Pass& pass) {
      return !trades_needlessly(pass) && can_coalesce(pass) && allows(pass);
    };
    Recipe recipe;
    double time = 0;
    for (Pass pass : chain.passes) {
      if (pass.in_recipe < recipe.count()) break;
      const std::vector<PricedTiling> ranked = rank_tilings(
          chain, pass.in_recipe, tilings_for(pass), [&](const Pass& each) { return time_of(each); },
          suits);
      if (ranked.empty()) return;
      pass.tiling = recipe.passes.emplace_back(ranked.front().tiling);
      if (!suits(pass)) return;
      time += ranked.front().cost;
    }
    // A graph's replay and calls that come back to back count alike. The host may limit the latter.
    time += std::max(time, host_time * chain.trips());
    if (chain.reorders && problem_.axes.size() > 1) time *= least_gain_of_a_cut;
    recipes_.emplace(time, recipe);
  }

  const GpuProblem& problem_;
  const DeviceLimits& device_;
  std::vector<std::int64_t> sizes_;
  std::multimap<double, Recipe> recipes_;
};

/// The ways to divide the recipe's steps between two passes. Stages round the same wherever that is
/// done, unless a pass has a fix-up or a filter. Only the radices of these tilings mean anything.
std::vector<Recipe> in_two_passes(const Recipe& recipe) {
  std::vector<Recipe> recipes;
  // An odd prime in a cluster changes the order of a step's stages.
  if (!std::ranges::all_of(recipe.passes, is_power_of_two, &Tiling::cluster)) return recipes;
  std::vector<int> steps;
  for (const Tiling& tiling : recipe.passes)
    std::ranges::copy(tiling.radices, std::back_inserter(steps));
  const auto with = [](auto begin, auto end) {
    return Tiling{.radices = {begin, end}, .threads = warp_threads};
  };
  for (std::ptrdiff_t before = 1; before < std::ssize(steps); ++before) {
    const auto cut = steps.begin() + before;
    if (std::max(cut - steps.begin(), steps.end() - cut) <= max_steps_with_stages)
      recipes.push_back({{with(steps.begin(), cut), with(cut, steps.end())}});
  }
  return recipes;
}

}  // namespace

std::optional<std::int64_t> size_class(const GpuProblem& problem, const Recipe& large,
                                       const DeviceLimits& device) {
  // The first has at most a few blocks for each multiprocessor, and the second about one wave.
  const std::int64_t small = std::int64_t{device.multiprocessors} * (24 << 10);
  const std::int64_t medium = std::int64_t{device.multiprocessors} * (128 << 10);
  if (problem.bytes() > device.l2_bytes || problem.transform_bytes() > medium) return std::nullopt;
  if (problem.bytes() <= small) return small;
  // Passes do not join while the data fits in L2, so `large` would need further kernels there.
  return problem.bytes() <= medium || large.joined ? std::optional(medium) : std::nullopt;
}

std::vector<Recipe> list_for_small_batches(const Recipe& large, const GpuProblem& problem,
                                           std::int64_t most_bytes, const DeviceLimits& device,
                                           const PlanOptions& options) {
  Recipe apart{large.passes};
  for (Tiling& tiling : apart.passes) tiling.prefetches = false;
  Search search(problem, most_bytes, device);
  search.try_steps(apart, /*has_tilings=*/true);
  // The model knows nothing of the launches for partial sums, or of the work on shared frames.
  const bool may_split_anew = !problem.sums && !problem.frames;
  if (may_split_anew && problem.axes.size() > 1) {
    const int most_low = std::min(options.max_pass_stages, most_small_tile_bits);
    const int most_high = std::min(options.max_high_stages, most_low);
    for (const Split& split : list_splits(problem, most_low, most_high)) {
      if (split.size() <= std::max(problem.axes.size(), large.passes.size()) &&
          std::ranges::max(split) <= two_to(most_tile_bits))
        search.try_split(split);
    }
  } else if (may_split_anew && problem.fix_up == FixUp::none && !problem.convolves) {
    for (const Recipe& recipe : in_two_passes(large))
      search.try_steps(recipe, /*has_tilings=*/false);
  }

  std::vector<Recipe> recipes;
  for (const auto& [time, recipe] : search.recipes()) {
    if (obeys(recipe, options) && why_invalid(recipe, problem) == nullptr)
      recipes.push_back(recipe);
  }
  recipes.push_back(apart);
  return recipes;
}

bool spreads_needlessly(const Recipe& small, const Recipe& large, const GpuProblem& problem,
                        const DeviceLimits& device) {
  const auto spreads = [](const Recipe& recipe) {
    return recipe.count() > 1 || recipe.passes.front().cluster > 1;
  };
  if (spreads(large) || !spreads(small)) return false;
  const std::int64_t tile_bytes = large.passes.front().tile_points() * problem.point_bytes;
  return 4 * ceil_divide(problem.bytes(), tile_bytes) >= 3 * std::int64_t{device.multiprocessors};
}

}  // namespace stagefft::plans
