#include "plans/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "plans/cost.hpp"
#include "plans/groupings.hpp"
#include "plans/occupancy.hpp"
#include "plans/powers.hpp"

namespace stagefft::plans {
namespace {

/// Every tiling with the stages and the role of `like` that the device can run, with a safe number
/// of blocks.
std::vector<Tiling> list_tilings(const Tiling& like, int element_bytes,
                                 const DeviceLimits& device) {
  std::vector<Tiling> tilings;
  for (int cluster_bits = 0; 1 << cluster_bits <= device.blocks_per_cluster; ++cluster_bits) {
    for (int register_bits = 1; register_bits <= max_register_bits; ++register_bits) {
      for (int thread_bits = lane_bits + 1; thread_bits <= max_thread_bits; ++thread_bits) {
        Tiling tiling = like;
        tiling.line_bits = cluster_bits + thread_bits + register_bits - like.stages;
        tiling.register_bits = register_bits;
        tiling.cluster_bits = cluster_bits;
        if (flaw(tiling, element_bytes) != nullptr) continue;
        tiling.resident_blocks = safe_blocks(tiling, element_bytes, device);
        if (tiling.resident_blocks > 0) tilings.push_back(tiling);
      }
    }
  }
  return tilings;
}

/// Tiles the passes of one grouping of a transform's stages.
class Tiler {
 public:
  Tiler(Packed packed, const Grouping& grouping, const DeviceLimits& device)
      : packed_(std::move(packed)),
        device_(device),
        element_bytes_(packed_.element_bytes),
        dimensions_(split_into_digits(packed_, grouping)),
        count_(static_cast<int>(grouping.size())),
        arrays_(static_cast<std::size_t>(packed_.passes(count_)) + 1,
                packed_.needs_workspace(grouping) ? Array::workspace : Array::out) {
    arrays_.front() = Array::in;
    arrays_.back() = Array::out;
    for (int pass = 0; pass < packed_.passes(count_); ++pass) {
      traversals_.push_back(traversal_of(dimensions_, pass));
    }
  }

  [[nodiscard]] std::vector<Tiling> tilings(int pass) const {
    Tiling like{.stages = traversals_.begin()[pass].stages()};
    assign_role(like, packed_, pass, count_);
    return list_tilings(like, element_bytes_, device_);
  }

  /// Nothing if some pass is too large for the device.
  [[nodiscard]] std::optional<Candidate> separate() const {
    Recipe recipe;
    for (int pass = 0; pass < count_; ++pass) {
      const std::vector<Tiling> choices = tilings(pass);
      if (choices.empty()) return std::nullopt;
      Tiling tiling =
          std::ranges::min(choices, {}, [&](const Tiling& each) { return cost_of(each, pass); });
      tiling.prefetches = tiling.resident_blocks == 1 && traversals_.begin()[pass].load.count == 0;
      recipe.passes.push_back(tiling);
    }
    return Candidate{recipe, cost(recipe)};
  }

  /// Every way to join two passes of a recipe.
  [[nodiscard]] std::vector<Candidate> joined(Recipe recipe) const {
    std::vector<Candidate> candidates;
    if (recipe.passes.size() < 2) return candidates;
    const int producer = recipe.producer();
    const bool columns = has_columns(dimensions_, producer);
    const int narrowest = columns ? ceil_log2(cache_line_bytes / element_bytes_) : 0;
    recipe.joined = true;
    const std::vector<Tiling> seconds = tilings(producer + 1);
    for (const Tiling& first : tilings(producer)) {
      for (const Tiling& second : seconds) {
        if (!can_share_launch(first, second)) continue;
        recipe.passes.begin()[producer] = first;
        recipe.passes.begin()[producer + 1] = second;
        if (flaw(recipe, packed_.stages(), element_bytes_) != nullptr) continue;
        for (int wider = 0; wider <= (columns ? 1 : 0); ++wider) {
          recipe.width_bits = narrowest + wider;
          const double estimate = cost(recipe);
          if (std::isfinite(estimate)) candidates.push_back({recipe, estimate});
        }
      }
    }
    return candidates;
  }

  [[nodiscard]] double cost(const Recipe& recipe) const {
    double total = recipe.joined ? pair_cost(recipe) : 0;
    for (int pass = 0; pass < std::ssize(recipe.passes); ++pass) {
      if (recipe.joins(pass)) continue;
      total += cost_of(recipe.passes.begin()[pass], pass);
    }
    return total;
  }

 private:
  [[nodiscard]] Traversal traversal_of(const Dimensions& dimensions, int pass) const {
    return traverse(packed_, dimensions, pass, arrays_.begin()[pass], arrays_.begin()[pass + 1]);
  }

  /// The number of a convolution's pass on its way back. Otherwise that of the pass itself.
  [[nodiscard]] int way_back(int pass) const {
    return packed_.convolves() ? (2 * (count_ - 1)) - pass : pass;
  }

  /// Of every time that a pass of the recipe runs.
  [[nodiscard]] double cost_of(const Tiling& tiling, int pass) const {
    const auto once = [&](int number) {
      return pass_cost(tiling, traversals_.begin()[number], element_bytes_);
    };
    return once(pass) + (way_back(pass) == pass ? 0 : once(way_back(pass)));
  }

  /// Joined tiles stay within a group, which may cut their runs short.
  [[nodiscard]] double pair_cost(const Recipe& recipe) const {
    const int producer = recipe.producer();
    const std::optional<Dimensions> groups =
        split_into_groups(dimensions_, producer, two_to(recipe.width_bits));
    if (!groups) return std::numeric_limits<double>::infinity();
    const int passes = packed_.passes(2);
    double separate = 0;
    for (int each = 0; each < passes; ++each) {
      separate += pass_cost(recipe.passes.begin()[producer + (each % 2)],
                            traversal_of(*groups, producer + each), element_bytes_);
    }
    return joined_cost(separate, passes, recipe.passes.begin()[producer],
                       elements_per_group(*groups), element_bytes_, device_);
  }

  Packed packed_;
  const DeviceLimits& device_;
  int element_bytes_;
  Dimensions dimensions_;
  /// Of the recipe's passes.
  int count_;
  /// Before and after each pass, out of place.
  std::vector<Array> arrays_;
  /// Of all the passes that run, apart.
  std::vector<Traversal> traversals_;
};

/// The first pass of a launch.
int pass_of(const Recipe& recipe, std::size_t launch) {
  const auto number = static_cast<int>(launch);
  return number + int{recipe.joined && number > recipe.producer()};
}

/// A tiling, and the changes to it whose worth only a measurement can tell.
std::vector<Tiling> with_gambles(const Tiling& tiling, int element_bytes,
                                 const DeviceLimits& device) {
  std::vector<Tiling> tilings = {tiling};
  const auto add = [&](auto Tiling::* field, auto value) {
    for (Tiling changed : std::vector(tilings)) {
      changed.*field = value;
      if (flaw(changed, element_bytes) == nullptr) tilings.push_back(changed);
    }
  };
  const int most = most_blocks(tiling, element_bytes, device);
  if (most > tiling.resident_blocks) {
    add(&Tiling::resident_blocks, tiling.resident_blocks <= 4 ? tiling.resident_blocks + 1 : most);
  }
  if (tiling.resident_blocks <= 2) add(&Tiling::prefetches, true);
  add(&Tiling::whole_cache_lines, true);
  return tilings;
}

}  // namespace

std::vector<Candidate> list_candidates(const Transform& transform, const DeviceLimits& device,
                                       const PlanOptions& options) {
  const Packed packed = pack(transform);
  Tiling largest{.stages = std::clamp(packed.stages(), 1, options.max_pass_stages),
                 .fold = packed.fold,
                 .twins = packed.fold != Fold::none,
                 .convolves = packed.convolves(),
                 .sums = packed.summed.has_value()};
  while (list_tilings(largest, packed.element_bytes, device).empty()) --largest.stages;
  const int most_high = std::min(options.max_high_stages, largest.stages);
  // A caller who caps the high stages at 1 asks for the textbook scheme, a launch for each.
  const bool may_join = most_high > 1;

  std::vector<Candidate> candidates;
  double cheapest = std::numeric_limits<double>::infinity();
  for (const Grouping& grouping : list_groupings(packed, largest.stages, most_high)) {
    if (packed.passes(static_cast<int>(grouping.size())) > cheapest + packed.passes(2))
      continue;  // a pass costs about 1
    const Tiler tiler(packed, grouping, device);
    const std::optional<Candidate> separate = tiler.separate();
    if (!separate || !obeys(separate->recipe, options)) continue;
    candidates.push_back(*separate);
    cheapest = std::min(cheapest, separate->cost);
    if (!may_join) continue;
    const std::vector<Candidate> joined = tiler.joined(separate->recipe);
    if (!joined.empty()) candidates.push_back(std::ranges::min(joined, {}, &Candidate::cost));
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  return candidates;
}

std::size_t launch_count(const Recipe& recipe) {
  return recipe.passes.size() - (recipe.joined ? 1 : 0);
}

std::vector<Candidate> list_variations(const Transform& transform, const DeviceLimits& device,
                                       const Recipe& recipe, std::size_t launch) {
  const Tiler tiler(pack(transform), pass_stages(recipe), device);
  const int pass = pass_of(recipe, launch);
  std::vector<Candidate> variations;
  if (recipe.joins(pass)) {
    variations = tiler.joined(recipe);
  } else {
    Recipe varied = recipe;
    for (const Tiling& safe : tiler.tilings(pass)) {
      for (const Tiling& tiling : with_gambles(safe, complex_bytes(transform.precision), device)) {
        varied.passes.begin()[pass] = tiling;
        variations.push_back({varied, tiler.cost(varied)});
      }
    }
  }
  std::ranges::stable_sort(variations, {}, &Candidate::cost);
  return variations;
}

void adopt(Recipe& recipe, const Recipe& variation, std::size_t launch) {
  const int pass = pass_of(recipe, launch);
  std::copy_n(variation.passes.begin() + pass, recipe.joins(pass) ? 2 : 1,
              recipe.passes.begin() + pass);
  if (recipe.joins(pass)) recipe.width_bits = variation.width_bits;
}

}  // namespace stagefft::plans
