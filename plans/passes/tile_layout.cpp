#include "plans/passes/tile_layout.hpp"

#include <algorithm>

#include "plans/base/powers.hpp"
#include "plans/passes/banks.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft::plans {
namespace {

/// The bits [begin, end).
Bits ascending(int begin, int end) {
  Bits bits;
  for (int bit = begin; bit < end; ++bit) bits.push_back(bit);
  return bits;
}

Bits descending(int begin, int end) {
  Bits bits = ascending(begin, end);
  std::ranges::reverse(bits);
  return bits;
}

Bits concatenate(std::initializer_list<Bits> parts) {
  Bits bits;
  for (const Bits& part : parts) bits.insert(bits.end(), part.begin(), part.end());
  return bits;
}

/// All the tile bits, sorted by how far each moves in memory on one side. Stage s takes the highest
/// bit that is left of the input index and gives the lowest that is left of the frequency, so a
/// segment's bits fall in the input and rise in the output. The bit that picks a mirror line is
/// last.
Bits memory_order(const Pass& pass, Side side) {
  const Tiling& tiling = pass.tiling;
  const Addressing& addressing = pass.addressing;
  const bool load = side == Side::in;
  const std::vector<int> starts = addressing.segment_starts();
  Bits segments = ascending(0, static_cast<int>(addressing.segments.size()));
  std::ranges::stable_sort(segments, {},
                           [&](int each) { return addressing.segments[each].distance(side); });
  Bits order;
  for (const int each : segments) {
    order = concatenate({order, (load ? descending : ascending)(starts[each], starts[each + 1])});
  }

  const FastLines fast = load ? addressing.load : addressing.store;
  const int mirror_bit = tiling.tile_bits() - int{pass.role.mirror_lines};
  const int begin = std::min(tiling.stages + fast.first, mirror_bit);
  const int end = std::min(begin + fast.count, mirror_bit);
  const auto middle = order.begin() + fast.after;
  return concatenate({{order.begin(), middle},
                      ascending(begin, end),
                      {middle, order.end()},
                      ascending(tiling.stages, begin),
                      ascending(end, tiling.tile_bits())});
}

/// Completes a step's layout. Its stages' bits are in registers, and its `blocks` are given. Of the
/// other bits, the earliest in `order` go to the threads and the rest to the spare registers.
Step arranged(Step step, const Tiling& tiling, Bits order) {
  step.registers = ascending(step.first_stage, step.first_stage + step.stages);
  for (const int taken : concatenate({step.registers, step.blocks})) std::erase(order, taken);
  const auto spare = order.begin() + tiling.thread_bits();
  step.threads.assign(order.begin(), spare);
  std::sort(spare, order.end());  // lines last, so that each line's registers are neighbours
  step.registers.insert(step.registers.end(), spare, order.end());
  return step;
}

/// The steps that have stages, laid out as if none touched global memory. Spare registers take the
/// bits of later stages, since points that differ only in those have the same twiddles. Lanes take
/// the bits of the lines, since lines read the same entries of the twiddle tables.
///
/// In the first step, a cluster's blocks are numbered by the bits of the stages that come next.
/// After the first exchange they are numbered by the first step's last stages. Those bits lie in
/// the middle of both the input index and the frequency, away from the low bits that the lanes
/// need.
std::vector<Step> inner_steps(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const std::vector<int> counts = step_stages(tiling, pass.role);

  std::vector<Step> steps;
  int done = 0;
  for (const int stages : counts) {
    const int split = done == 0 ? counts[0] : counts[0] - tiling.cluster_bits;
    steps.push_back(arranged({.first_stage = done,
                              .stages = stages,
                              .blocks = ascending(split, split + tiling.cluster_bits)},
                             tiling,
                             concatenate({ascending(tiling.stages, tiling.tile_bits()),
                                          ascending(0, done), descending(done, tiling.stages)})));
    done += stages;
  }
  return steps;
}

/// Whether a step's warps touch runs of at least 2^run_bits neighbouring elements.
bool coalesced(const Step& step, const Bits& order, int run_bits) {
  return std::equal(order.begin(), order.begin() + run_bits, step.threads.begin());
}

}  // namespace

bool can_coalesce(const Pass& pass) {
  // With one segment, the rule on clusters in why_invalid makes sure of it.
  if (pass.tiling.cluster_bits == 0 || pass.addressing.segments.size() == 1) return true;
  const std::vector<Step> steps = inner_steps(pass);
  const auto serves = [&](const Step& step, Side side) {
    const Bits order = memory_order(pass, side);
    return coalesced(arranged(step, pass.tiling, order), order, sector_bits(pass.role.point_bytes));
  };
  return serves(steps.front(), Side::in) && serves({.blocks = steps.back().blocks}, Side::out);
}

TileLayout lay_out(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const Addressing& addressing = pass.addressing;
  const int point_bytes = pass.role.point_bytes;
  const Bits load_order = memory_order(pass, Side::in);
  const Bits store_order = memory_order(pass, Side::out);
  const auto run_bits = [&](Format format) {
    return std::min(
        ceil_log2((tiling.whole_cache_lines ? cache_line_bytes : sector_bytes) / format.bytes()),
        lane_bits);
  };

  TileLayout layout{.steps = inner_steps(pass)};
  std::vector<Step>& steps = layout.steps;

  // The first and last steps load and store by themselves if their accesses would coalesce. If not,
  // as in very short rows, an extra step with no stages does it, at the price of an exchange. A
  // convolution ends in its first step's layout, so it needs nothing for the store.
  const Step loading = arranged(steps.front(), tiling, load_order);
  if (coalesced(loading, load_order, run_bits(addressing.in)) || tiling.cluster_bits > 0) {
    steps.front() = loading;
  } else {
    steps.insert(steps.begin(), arranged({}, tiling, load_order));
  }
  const Step storing = steps.size() == 1 ? loading : arranged(steps.back(), tiling, store_order);
  if (pass.role.convolves || coalesced(storing, store_order, run_bits(addressing.out))) {
    steps.back() = storing;
  } else {
    steps.push_back(
        arranged({.first_stage = tiling.stages, .blocks = storing.blocks}, tiling, store_order));
  }

  if (pass.role.fix_up != FixUp::none && !pass.role.mirrors_share_threads()) {
    layout.shared_bytes = point_bytes << tiling.tile_bits();
  }
  if (steps.size() > 1) {
    layout.slot_weights = assign_slots(steps, point_bytes);
    int slots = 1;
    for (const int bit : concatenate({steps.front().registers, steps.front().threads})) {
      slots += layout.slot_weights[bit];
    }
    layout.shared_bytes = slots * point_bytes;
  }
  return layout;
}

TileLayout reversed_steps(const TileLayout& layout, int stages) {
  const auto opposite = [&](int bit) { return bit < stages ? stages - 1 - bit : bit; };
  TileLayout back = layout;
  std::ranges::reverse(back.steps);
  for (Step& step : back.steps) {
    step.first_stage = stages - step.first_stage - step.stages;
    for (Bits* bits : {&step.registers, &step.threads})
      std::ranges::transform(*bits, bits->begin(), opposite);
    const auto spare = step.registers.begin() + step.stages;
    std::sort(step.registers.begin(), spare);
    std::sort(spare, step.registers.end());
  }
  if (!back.slot_weights.empty())
    std::reverse(back.slot_weights.begin(), back.slot_weights.begin() + stages);
  return back;
}

}  // namespace stagefft::plans
