#include "plans/search/candidates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <span>

#include "plans/base/powers.hpp"
#include "plans/base/text.hpp"
#include "plans/passes/chunks.hpp"
#include "plans/passes/tile_layout.hpp"
#include "plans/recipe/occupancy.hpp"
#include "plans/search/cost.hpp"
#include "plans/search/splits.hpp"
#include "plans/search/tilings.hpp"

namespace stagefft::plans {
namespace {

/// Of a group of joined passes. With more columns, one that fits in L2 would need no second pass.
constexpr int widest_group = 1 << 16;

/// What a recipe's pass costs with this tiling, if it is not joined.
double try_tiling(Chain& chain, int number, const Tiling& tiling) {
  double cost = 0;
  chain.for_each_run(number, tiling, [&](const Pass& pass) { cost += cost_of(pass); });
  return cost;
}

/// A split's passes with no join, and the tilings that each may have.
struct Choices {
  Choices(const GpuProblem& problem, const Split& split, const DeviceLimits& device)
      : chain(chain_of(problem, split, device)) {
    for (int number = 0; number < std::ssize(split); ++number) {
      tilings.push_back(rank_tilings(
          chain, number, list_tilings(chain.passes[number], device),
          [](const Pass& pass) { return cost_of(pass); }, can_coalesce));
    }
  }

  Chain chain;
  std::vector<std::vector<PricedTiling>> tilings;
};

/// The cost is infinite if the recipe asks for a join that would not happen.
Candidate price(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device) {
  const Chain chain = main_chain(problem, recipe, device);
  const bool as_asked = recipe.joined == chain.join.has_value();
  return {recipe, as_asked ? cost_of(chain, device) : std::numeric_limits<double>::infinity(),
          chain.trips()};
}

/// Gives up resident blocks that gain under 1%, since even a few spilled registers cost more.
void spare_registers(Chain& chain, int number, Tiling& tiling) {
  const double most = 1.01 * try_tiling(chain, number, tiling);
  const int fewest = std::max(tiling.resident_blocks * 3 / 4, 2);
  for (Tiling fewer = tiling;
       --fewer.resident_blocks >= fewest && try_tiling(chain, number, fewer) < most;)
    tiling = fewer;
}

/// The cheapest recipe with no join. Empty if some pass is too large for the device.
std::optional<Candidate> best_apart(Choices& choices, const DeviceLimits& device) {
  Recipe recipe;
  for (const std::vector<PricedTiling>& ranked : choices.tilings) {
    if (ranked.empty()) return std::nullopt;
    const int number = recipe.count();
    Tiling& best = recipe.passes.emplace_back(ranked.front().tiling);
    // A block that has a multiprocessor to itself leaves memory idle unless it prefetches.
    // That measures slower down columns, in a sliding sum, and before the fix-up of a power of two.
    const Pass& pass = choices.chain.passes[number];
    best.prefetches = best.resident_blocks == 1 && best.cluster == 1 && !pass.role.slides() &&
                      pass.addressing.load.count == 0 &&
                      (pass.role.fix_up != FixUp::on_store || !is_power_of_two(best.length()));
    if (!is_power_of_two(best.length())) spare_registers(choices.chain, number, best);
    try_tiling(choices.chain, number, best);
  }
  return Candidate{recipe, cost_of(choices.chain, device), choices.chain.trips()};
}

/// A tiling for a pass of a join, and the demand of each time that the pass runs.
struct Joinable {
  Tiling tiling;
  std::vector<Demand> demands{};
};

/// Of two passes in one launch. Both get the blocks of the one that has fewer.
double cost_together(const Joinable& one, const Joinable& other) {
  std::array<Demand, 3> all{};
  const std::span demands(
      all.begin(),
      std::ranges::copy(other.demands, std::ranges::copy(one.demands, all.begin()).out).out);
  for (Demand& demand : demands) {
    demand.resident_blocks = std::min(one.tiling.resident_blocks, other.tiling.resident_blocks);
  }
  // The pass with the larger tiles has fewer of them, and so leaves some blocks idle.
  const auto [small, large] = std::minmax(demands.front().tile_kib, demands.back().tile_kib);
  return large >= 2 * small ? std::numeric_limits<double>::infinity()
                            : cost_of(demands) + (idle_turn_cost * (1 - (small / large)));
}

/// The tilings of a pass with no cluster, if its blocks must have this many threads.
std::vector<Joinable> with_threads(Choices& choices, int number, int threads,
                                   const DeviceLimits& device) {
  constexpr std::size_t most = 12;
  std::vector<Joinable> found;
  for (const PricedTiling& each : choices.tilings[number]) {
    const Tiling& own = each.tiling;
    if (own.cluster > 1 || own.threads > threads || 3 * own.threads < 2 * threads) continue;
    Joinable next{own};
    next.tiling.threads = threads;
    next.tiling.resident_blocks =
        safe_blocks(next.tiling, choices.chain.passes[number].role, device);
    if (next.tiling.resident_blocks == 0 ||
        std::ranges::count(found, next.tiling, &Joinable::tiling) > 0)
      continue;
    choices.chain.for_each_run(number, next.tiling,
                               [&](const Pass& pass) { next.demands.push_back(demand_of(pass)); });
    found.push_back(std::move(next));
    if (found.size() == most) break;
  }
  return found;
}

/// The sizes of block that pass number `first` and the next might share.
std::set<int> joinable_threads(const Choices& choices, int first) {
  std::set<int> thread_counts;
  for (const int number : {first, first + 1}) {
    for (const PricedTiling& each : choices.tilings[number]) {
      // Joined blocks of under four warps measure up to twice as slow.
      if (each.tiling.cluster == 1 && each.tiling.threads >= 4 * warp_threads)
        thread_counts.insert(each.tiling.threads);
    }
  }
  return thread_counts;
}

/// The most promising tilings for pass number `first` and the next, if they are to share a kernel.
std::vector<std::array<Tiling, 2>> list_pairs(Choices& choices, int first, std::size_t most,
                                              const DeviceLimits& device) {
  std::multimap<double, std::array<Tiling, 2>> pairs;
  for (const int threads : joinable_threads(choices, first)) {
    const std::vector<Joinable> seconds = with_threads(choices, first + 1, threads, device);
    if (seconds.empty()) continue;
    for (const Joinable& one : with_threads(choices, first, threads, device)) {
      for (const Joinable& other : seconds) {
        const double cost = cost_together(one, other);
        if (!std::isfinite(cost) || (pairs.size() == most && cost >= pairs.rbegin()->first))
          continue;
        std::array pair = {one.tiling, other.tiling};
        pair[0].resident_blocks = pair[1].resident_blocks =
            std::min(pair[0].resident_blocks, pair[1].resident_blocks);
        pairs.emplace(cost, pair);
        if (pairs.size() > most) pairs.erase(std::prev(pairs.end()));
      }
    }
  }
  std::vector<std::array<Tiling, 2>> best;
  for (const auto& [cost, pair] : pairs) best.push_back(pair);
  return best;
}

/// The recipe with two passes joined, in at most `most` ways for each width.
std::vector<Candidate> list_joins(const GpuProblem& problem, Recipe recipe, Choices& choices,
                                  std::size_t most, const DeviceLimits& device) {
  std::vector<Candidate> candidates;
  if (recipe.count() < 2) return candidates;
  recipe.joined = true;
  const int first = problem.first_joined(recipe.count());
  // Columns are taken one or two cache lines at a time. If those do not divide them, a group takes
  // them all.
  const int line = cache_line_bytes / problem.point_bytes;
  const std::int64_t columns =
      column_count(split_into_digits(problem, pass_lengths(recipe)), first);
  std::vector<int> widths = columns > 1 ? std::vector{line, 2 * line} : std::vector{1};
  if (columns > 2 * line && columns % line != 0 && columns <= widest_group) {
    widths = {static_cast<int>(two_to(ceil_log2(columns)))};
  }
  for (const std::array<Tiling, 2>& pair : list_pairs(choices, first, most, device)) {
    std::ranges::copy(pair, recipe.passes.begin() + first);
    if (why_invalid(recipe, problem) != nullptr) continue;
    for (const int width : widths) {
      recipe.width = width;
      const Candidate candidate = price(problem, recipe, device);
      if (std::isfinite(candidate.cost)) candidates.push_back(candidate);
    }
  }
  return candidates;
}

/// For the splits whose first pass has at most 2^most points.
std::vector<Candidate> list_candidates(const GpuProblem& problem, const DeviceLimits& device,
                                       const PlanOptions& options, double within, int most) {
  const int most_high = std::min(options.max_high_stages, most);
  std::vector<Candidate> candidates;
  double cheapest = std::numeric_limits<double>::infinity();
  std::vector<Split> splits = list_splits(problem, most, most_high);
  std::ranges::stable_sort(splits, {}, &Split::size);
  for (const Split& split : splits) {
    if (least_cost(problem, static_cast<int>(split.size())) > within * cheapest) break;
    if (split.size() > 1 && problem.role(0, 1).overlap_adds()) break;
    if (std::ranges::max(split) > two_to(most_tile_bits)) continue;

    Choices choices(problem, split, device);
    const std::optional<Candidate> apart = best_apart(choices, device);
    if (!apart || !obeys(apart->recipe, options)) continue;
    candidates.push_back(*apart);
    cheapest = std::min(cheapest, apart->cost);
    // A caller who caps the high stages at 1 asks for the textbook scheme, a launch for each.
    if (most_high == 1 || least_joined_cost(problem, apart->cost) > within * cheapest) continue;
    const std::vector<Candidate> joins = list_joins(problem, apart->recipe, choices, 8, device);
    if (joins.empty()) continue;
    candidates.push_back(std::ranges::min(joins, {}, &Candidate::cost));
    cheapest = std::min(cheapest, candidates.back().cost);
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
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
  if (!tiling.whole_cache_lines) add(&Tiling::whole_cache_lines, true);
  return tilings;
}

/// A join with one more resident block, which leaves few registers to spare. Its second pass needs
/// the fewest if it starts with a smaller radix, so that is tried too.
std::vector<Recipe> with_one_more_block(Recipe recipe, int first) {
  for (const int pass : {first, first + 1}) ++recipe.passes[pass].resident_blocks;
  std::vector<Recipe> recipes = {recipe};
  std::ranges::sort(recipe.passes[first + 1].radices);
  if (recipe != recipes.front()) recipes.push_back(recipe);
  return recipes;
}

/// The first pass of a choice, and whether that choice is the join.
std::pair<int, bool> locate(const Recipe& recipe, const Outline& outline, int choice) {
  const int first = recipe.joined ? outline.first_joined(recipe.count()) : recipe.count();
  return {choice + int{choice > first}, choice == first};
}

/// Empty if no recipe fits the device.
std::vector<Candidate> find_candidates(const GpuProblem& problem, const DeviceLimits& device,
                                       const PlanOptions& options, double within) {
  // The longest line that a pass can have, even if it has every duty at once.
  Pass busiest;
  busiest.role = problem.role(0, 1);
  busiest.role.frames.reset();
  busiest.role.mirror_lines = busiest.role.fix_up != FixUp::none;
  int most =
      std::clamp(ceil_log2(problem.points()), 1, std::min(options.max_pass_stages, most_tile_bits));
  for (;; --most) {
    busiest.addressing.segments = {{.size = two_to(most)}};
    if (!list_tilings(busiest, device).empty()) break;
  }

  // That is for a power of two. With large primes, passes may have to be shorter.
  const GpuProblem large = as_large_batch(problem, device);
  for (; most > 0; --most) {
    std::vector<Candidate> candidates = list_candidates(large, device, options, within, most);
    if (!candidates.empty()) return candidates;
  }
  return {};
}

}  // namespace

bool has_candidates(const GpuProblem& problem, const DeviceLimits& device,
                    const PlanOptions& options) {
  return !find_candidates(problem, device, options, 1).empty();
}

std::vector<Candidate> list_candidates(const GpuProblem& problem, const DeviceLimits& device,
                                       const PlanOptions& options, double within) {
  std::vector<Candidate> candidates = find_candidates(problem, device, options, within);
  if (candidates.empty())
    fail("this GPU has too little shared memory for ", describe(*problem.transform));
  return candidates;
}

std::vector<Candidate> list_variations(const GpuProblem& problem, const DeviceLimits& device,
                                       const Recipe& recipe, int choice) {
  const GpuProblem large = as_large_batch(problem, device);
  const auto [pass, is_join] = locate(recipe, large, choice);
  Choices choices(large, pass_lengths(recipe), device);
  std::vector<Candidate> variations;
  if (is_join) {
    variations = list_joins(large, recipe, choices, 32, device);
    for (const Candidate& safe : std::vector(variations)) {
      if (safe.recipe.passes[pass].resident_blocks != 2) continue;  // others gain nothing by it
      for (const Recipe& more : with_one_more_block(safe.recipe, pass)) {
        if (why_invalid(more, large) == nullptr && fits(more, large, device))
          variations.push_back({more, safe.cost, safe.trips});
      }
    }
  } else {
    Recipe varied = recipe;
    const Role role = large.role(pass, recipe.count());
    for (const PricedTiling& safe : choices.tilings[pass] | std::views::take(64)) {
      for (const Tiling& tiling : with_unmodelled_options(safe.tiling, role, device)) {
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
  if (is_join) recipe.width = variation.width;
}

}  // namespace stagefft::plans
