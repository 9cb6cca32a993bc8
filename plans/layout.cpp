#include "plans/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "plans/banks.hpp"
#include "plans/device_limits.hpp"
#include "plans/powers.hpp"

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

Bits join(std::initializer_list<Bits> parts) {
  Bits bits;
  for (const Bits& part : parts) bits.insert(bits.end(), part.begin(), part.end());
  return bits;
}

/// All tile bits by their stride in memory, smallest first. That of twins comes last.
Bits memory_order(const Tiling& tiling, const Traversal& traversal, Side side) {
  const bool load = side == &Axis::in_stride;
  const std::vector<int> bounds = traversal.segment_bounds();
  Bits segments = ascending(0, static_cast<int>(traversal.segments.size()));
  std::ranges::stable_sort(
      segments, {}, [&](int each) { return std::abs(traversal.segments.begin()[each].*side); });
  Bits order;
  for (const int each : segments) {
    order = join(
        {order, (load ? descending : ascending)(bounds.begin()[each], bounds.begin()[each + 1])});
  }

  const FastLines fast = load ? traversal.load : traversal.store;
  const int twin = tiling.tile_bits() - int{tiling.twins};
  const int begin = std::min(tiling.stages + fast.first, twin);
  const int end = std::min(begin + fast.count, twin);
  const auto middle = order.begin() + fast.after;
  return join({{order.begin(), middle},
               ascending(begin, end),
               {middle, order.end()},
               ascending(tiling.stages, begin),
               ascending(end, tiling.tile_bits())});
}

/// Gives a step its threads and spare registers. Threads take the earliest bits of `order` that are
/// free, and the latest ones fill the registers.
Step arranged(Step step, const Tiling& tiling, Bits order) {
  step.registers = ascending(step.first_stage, step.first_stage + step.stages);
  for (const int taken : join({step.registers, step.blocks})) std::erase(order, taken);
  const auto spare = order.begin() + tiling.thread_bits();
  step.threads.assign(order.begin(), spare);
  std::sort(spare, order.end());  // lines last, so that each line's registers are neighbours
  step.registers.insert(step.registers.end(), spare, order.end());
  return step;
}

/// The steps that have stages, arranged as if none touched global memory: spare registers go to
/// stages still to come, whose butterflies share their twiddles, and lanes to lines, which share
/// table entries.
///
/// A cluster's blocks first split the tile by the stages that follow the first step's, and from
/// then on by the last of that step's. These are the bits furthest from the ones that loads and
/// stores need in lanes.
std::vector<Step> inner_steps(const Tiling& tiling) {
  const std::vector<int> counts = step_stages(tiling);

  std::vector<Step> steps;
  int done = 0;
  for (const int stages : counts) {
    const int split = done == 0 ? counts[0] : counts[0] - tiling.cluster_bits;
    steps.push_back(arranged({.first_stage = done,
                              .stages = stages,
                              .blocks = ascending(split, split + tiling.cluster_bits)},
                             tiling,
                             join({ascending(tiling.stages, tiling.tile_bits()), ascending(0, done),
                                   descending(done, tiling.stages)})));
    done += stages;
  }
  return steps;
}

/// Whether a step's warps touch runs of at least 2^run_bits neighbouring elements.
bool coalesced(const Step& step, const Bits& order, int run_bits) {
  return std::equal(order.begin(), order.begin() + run_bits, step.threads.begin());
}

}  // namespace

bool can_coalesce(const Tiling& tiling, const Traversal& traversal, int element_bytes) {
  if (tiling.cluster_bits == 0 || traversal.segments.size() == 1) return true;  // see flaw()
  const std::vector<Step> steps = inner_steps(tiling);
  const auto serves = [&](const Step& step, Side side) {
    const Bits order = memory_order(tiling, traversal, side);
    return coalesced(arranged(step, tiling, order), order, sector_bits(element_bytes));
  };
  return serves(steps.front(), &Axis::in_stride) &&
         serves({.blocks = steps.back().blocks}, &Axis::out_stride);
}

Layout lay_out(const Tiling& tiling, const Traversal& traversal, int element_bytes) {
  const Bits load_order = memory_order(tiling, traversal, &Axis::in_stride);
  const Bits store_order = memory_order(tiling, traversal, &Axis::out_stride);
  const auto run_bits = [&](Format format) {
    return std::min(
        ceil_log2((tiling.whole_cache_lines ? cache_line_bytes : sector_bytes) / format.bytes()),
        lane_bits);
  };

  Layout layout{.steps = inner_steps(tiling)};
  std::vector<Step>& steps = layout.steps;

  // The outer steps touch global memory themselves if they can do it coalesced. Otherwise, as in
  // very short rows, a step without stages does it for them. A convolution stores as it loads.
  const Step loading = arranged(steps.front(), tiling, load_order);
  if (coalesced(loading, load_order, run_bits(traversal.in)) || tiling.cluster_bits > 0) {
    steps.front() = loading;
  } else {
    steps.insert(steps.begin(), arranged({}, tiling, load_order));
  }
  const Step storing = steps.size() == 1 ? loading : arranged(steps.back(), tiling, store_order);
  if (tiling.convolves || coalesced(storing, store_order, run_bits(traversal.out))) {
    steps.back() = storing;
  } else {
    steps.push_back(
        arranged({.first_stage = tiling.stages, .blocks = storing.blocks}, tiling, store_order));
  }

  if (tiling.fold != Fold::none && !tiling.twins_share_threads()) {
    layout.shared_bytes = element_bytes << tiling.tile_bits();
  }
  if (steps.size() > 1) {
    layout.slot_weights = assign_slots(steps, element_bytes);
    int slots = 1;
    for (const int bit : join({steps.front().registers, steps.front().threads})) {
      slots += layout.slot_weights.begin()[bit];
    }
    layout.shared_bytes = slots * element_bytes;
  }
  return layout;
}

Layout mirrored(const Layout& layout, int stages) {
  const auto opposite = [&](int bit) { return bit < stages ? stages - 1 - bit : bit; };
  Layout back = layout;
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
