#include "plans/leg.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "plans/numbering.hpp"
#include "plans/occupancy.hpp"
#include "plans/powers.hpp"
#include "plans/spread.hpp"
#include "plans/text.hpp"

namespace stagefft::plans {
namespace {

void keep_in_l2(Pass& first, Pass& last) {
  first.streams_in = last.streams_in = last.streams_out = true;
}

class Builder {
 public:
  Builder(const Packed& packed, const Recipe& recipe, const DeviceLimits& device, bool in_place)
      : packed_(packed),
        recipe_(recipe),
        device_(device),
        stages_(pass_stages(recipe)),
        dimensions_(split_into_digits(packed, stages_)),
        passes_(packed.passes(static_cast<int>(stages_.size()))),
        joined_passes_(packed.convolves() ? 3 : 2),
        to_workspace_(passes_to_workspace(in_place)) {}

  [[nodiscard]] bool needs_chunks() const { return to_workspace_ > 0 && !(joins_all() && join()); }

  [[nodiscard]] Leg leg() const {
    Leg made{.workspace_bytes = to_workspace_ > 0 ? packed_.bytes() : 0};
    std::optional<Launch> joined = join();
    if (joined && joined->join) {
      Join& join = *joined->join;
      join.counter_offset = joins_all() ? join.slots * join.slot_bytes : made.workspace_bytes;
      made.workspace_bytes = join.counter_offset + join.counter_bytes();
    }
    for (int number = 0; number < passes_;) {
      const Launch& launch = made.launches.emplace_back(
          joined && number == recipe_.producer() ? *joined
                                                 : Launch{.passes = {pass(dimensions_, number)}});
      number += static_cast<int>(launch.passes.size());
      if (launch.blocks() <= std::numeric_limits<std::int32_t>::max()) continue;
      fail("shape is too large for a GPU: a pass needs ", launch.blocks(),
           " blocks, and a launch has fewer than 2^31");
    }
    return made;
  }

 private:
  [[nodiscard]] bool joins_all() const { return passes_ == joined_passes_; }

  /// The first so many passes write there. In place, no launch may overwrite the input while it
  /// still reorders it.
  [[nodiscard]] int passes_to_workspace(bool in_place) const {
    if (packed_.needs_workspace(stages_)) return passes_ - 1;
    if (!in_place || !packed_.is_reordered_by(stages_)) return 0;
    return recipe_.joins(0) && passes_ > 2 ? 2 : 1;
  }

  [[nodiscard]] Pass pass(const Dimensions& dimensions, int number) const {
    const auto target_of = [&](int each) {
      return each < to_workspace_ ? Array::workspace : Array::out;
    };
    const bool last = number + 1 == passes_;
    const bool returns = number >= std::ssize(stages_);
    const int tiled = returns ? passes_ - 1 - number : number;
    Pass made{.source = number == 0 ? Array::in : target_of(number - 1),
              .target = target_of(number),
              .tiling = recipe_.passes.begin()[tiled],
              .first_stage = std::reduce(stages_.begin(), stages_.begin() + tiled),
              .inverse = packed_.inverse || returns,
              .scale = last ? packed_.scale : 1};
    made.traversal = traverse(packed_, dimensions, number, made.source, made.target);
    made.layout = lay_out(made.tiling, made.traversal, packed_.element_bytes);
    made.in = number == 0 ? packed_.in : Port{made.traversal.in};
    made.out = last ? packed_.out : Port{made.traversal.out};
    if (made.tiling.convolves) {
      made.filter_track = packed_.filter_track;
      made.filter_bounds = packed_.filter_bounds;
    }
    if (made.filter_track || !made.in.tracks().empty() || !made.out.tracks().empty()) {
      made.tracks = packed_.tracks;
    }
    made.centred =
        packed_.fold == Fold::on_load && number == 1 && made.traversal.earlier_stages > 0;
    made.resident_tiles = resident_tiles(made.tiling, device_);
    return made;
  }

  /// Passes as one launch, unless the recipe or the data rules that out. Data that fits in L2 is
  /// there for a second launch anyway.
  [[nodiscard]] std::optional<Launch> join() const {
    if (!recipe_.joined || packed_.bytes() <= device_.l2_bytes) return std::nullopt;
    const int first = recipe_.producer();
    std::optional<Dimensions> groups =
        split_into_groups(dimensions_, first, two_to(recipe_.width_bits));
    if (!groups) return std::nullopt;
    const bool ring = joins_all() && to_workspace_ > 0;
    if (ring) pack_workspace(*groups, packed_.element_bytes);

    const std::int64_t group = elements_per_group(*groups);
    if (group % two_to(recipe_.passes.begin()[first].tile_bits()) != 0) return std::nullopt;
    Launch launch;
    Join join{.groups = elements_per_group(dimensions_) / group};
    for (int number = first; number < first + joined_passes_; ++number) {
      Pass& added = launch.passes.emplace_back(pass(*groups, number));
      // No tile may straddle two groups.
      pad_twins(added.traversal, group >> added.tiling.stages, two_to(added.tiling.line_bits) / 2);
      join.tiles.push_back(added.tiles() / join.groups);
    }
    keep_in_l2(launch.passes.front(), launch.passes.back());
    join.slot_bytes = ring ? group * packed_.element_bytes : 0;
    if (!pace(join, launch.passes.front().resident_tiles)) return std::nullopt;
    launch.join = join;
    return launch;
  }

  /// Sets the lead and the slots, if there is room. The passes share the running blocks evenly, and
  /// a group should be written before it is wanted. A slot should likewise have been read before it
  /// is wanted again.
  [[nodiscard]] bool pace(Join& join, std::int64_t resident) const {
    const bool ring = join.slot_bytes > 0;
    const std::int64_t count = joined_passes_;
    const std::int64_t turns = join.group_turns();
    const std::int64_t slack = ceil_divide(resident * (ring ? 14 : 10), 10 * count);
    // Slots of no size cost only their counters. This many seldom make a block look for one.
    join.slots =
        std::min(join.groups, ring ? count + ceil_divide(count * slack, turns) : 4096 + slack);
    while ((join.slots * join.slot_bytes) + join.counter_bytes() > workspace_budget) --join.slots;
    if (ring && join.slots <= count) return false;
    // The last pass must be done with a slot in an earlier round than the first wants it in.
    const std::int64_t apart = !ring && join.slots == join.groups ? join.groups : join.slots - 1;
    join.lead = std::min(turns + slack, apart * turns / (count - 1));
    return join.lead >= turns;
  }

  const Packed& packed_;
  const Recipe& recipe_;
  const DeviceLimits& device_;
  std::vector<int> stages_;
  Dimensions dimensions_;
  int passes_;
  int joined_passes_;
  int to_workspace_;
};

}  // namespace

bool Router::needs_chunks(const Packed& packed) const {
  return Builder(packed, recipe_, device_, in_place_).needs_chunks();
}

Leg Router::leg(const Packed& packed, bool chunk) const {
  if (!chunk || packed.bytes() > device_.l2_bytes) {
    return Builder(packed, recipe_, device_, in_place_).leg();
  }
  const Recipe recipe = pair_up(recipe_, packed.element_bytes, device_);
  Leg made = Builder(packed, recipe, device_, in_place_).leg();
  keep_in_l2(made.launches.front().passes.front(), made.launches.back().passes.back());
  return made;
}

}  // namespace stagefft::plans
