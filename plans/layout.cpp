#include "plans/layout.hpp"

#include <algorithm>
#include <numeric>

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

/// All tile bits by their stride in memory, smallest first.
Bits memory_order(const Tiling& tiling, const Bits& point_bits, FastLines fast) {
  const int begin = std::min(tiling.stages + fast.first, tiling.tile_bits());
  const int end = std::min(begin + fast.count, tiling.tile_bits());
  return join({ascending(begin, end), point_bits, ascending(tiling.stages, begin),
               ascending(end, tiling.tile_bits())});
}

/// Threads take the earliest bits of `order` that the stages leave free; the latest ones fill any
/// spare registers.
Step make_step(const Tiling& tiling, int first_stage, int stages, Bits order) {
  std::erase_if(order, [&](int bit) { return bit >= first_stage && bit < first_stage + stages; });
  const auto spare = order.begin() + tiling.thread_bits();
  return {
      .first_stage = first_stage,
      .stages = stages,
      .registers = join({ascending(first_stage, first_stage + stages), Bits(spare, order.end())}),
      .threads = Bits(order.begin(), spare)};
}

/// For a step that does not touch global memory. Its spare registers go to stages still to come,
/// whose butterflies share their twiddles, and its lanes to lines, which share table entries.
Step make_inner_step(const Tiling& tiling, int first_stage, int stages) {
  return make_step(tiling, first_stage, stages,
                   join({ascending(tiling.stages, tiling.tile_bits()), ascending(0, first_stage),
                         descending(first_stage, tiling.stages)}));
}

/// Whether a step's warps touch runs of at least 2^run_bits neighbouring elements.
bool coalesced(const Step& step, const Bits& order, int run_bits) {
  return std::equal(order.begin(), order.begin() + run_bits, step.threads.begin());
}

}  // namespace

std::vector<int> step_stages(const Tiling& tiling) {
  std::vector<int> counts = {std::min(tiling.stages, tiling.register_bits)};
  for (int left = tiling.stages - counts[0], steps = tiling.steps() - 1; steps > 0; --steps) {
    counts.push_back(static_cast<int>(ceil_divide(left, steps)));
    left -= counts.back();
  }
  return counts;
}

Layout lay_out(const Tiling& tiling, FastLines load, FastLines store, int element_bytes) {
  const Bits load_order = memory_order(tiling, descending(0, tiling.stages), load);
  const Bits store_order = memory_order(tiling, ascending(0, tiling.stages), store);
  const int run_bits =
      ceil_log2((tiling.whole_cache_lines ? bank_row_bytes : sector_bytes) / element_bytes);

  Layout layout;
  std::vector<Step>& steps = layout.steps;
  int done = 0;
  for (const int stages : step_stages(tiling)) {
    steps.push_back(make_inner_step(tiling, done, stages));
    done += stages;
  }

  // The outer steps touch global memory themselves if they can do it coalesced. Otherwise, as in
  // very short rows, a step without stages does it for them.
  const Step loading = make_step(tiling, 0, steps.front().stages, load_order);
  if (coalesced(loading, load_order, run_bits)) {
    steps.front() = loading;
  } else {
    steps.insert(steps.begin(), make_step(tiling, 0, 0, load_order));
  }
  const Step storing = steps.size() == 1 ? loading
                                         : make_step(tiling, steps.back().first_stage,
                                                     steps.back().stages, store_order);
  if (coalesced(storing, store_order, run_bits)) {
    steps.back() = storing;
  } else {
    steps.push_back(make_step(tiling, tiling.stages, 0, store_order));
  }

  if (steps.size() > 1) {
    layout.slot_weights = assign_slots(steps, element_bytes);
    layout.shared_bytes =
        element_bytes * std::reduce(layout.slot_weights.begin(), layout.slot_weights.end(), 1);
  }
  return layout;
}

}  // namespace stagefft::plans
