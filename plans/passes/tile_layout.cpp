#include "plans/passes/tile_layout.hpp"

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <ranges>

#include "plans/base/factors.hpp"
#include "plans/base/powers.hpp"
#include "plans/passes/banks.hpp"
#include "plans/recipe/device_limits.hpp"

namespace stagefft::plans {
namespace {

/// The digits [begin, end).
TileDigits ascending(int begin, int end) {
  TileDigits digits;
  for (int digit = begin; digit < end; ++digit) digits.push_back(digit);
  return digits;
}

TileDigits descending(int begin, int end) {
  TileDigits digits = ascending(begin, end);
  std::ranges::reverse(digits);
  return digits;
}

TileDigits concatenate(std::initializer_list<TileDigits> parts) {
  TileDigits digits;
  for (const TileDigits& part : parts) digits.insert(digits.end(), part.begin(), part.end());
  return digits;
}

/// The radix of each stage. Each step's radix is cut where a segment ends, and each piece is
/// factored with its largest primes first, since those have the most twiddles to save. The step
/// before a cluster's trade ends with any odd primes that number its blocks.
std::vector<int> stage_radices(const Pass& pass) {
  std::vector<int> radices;
  auto segment = pass.addressing.segments.begin();
  std::int64_t left = 1;  // of the current segment
  for (int steps = 0; std::int64_t rest : pass.tiling.radices) {
    const int cluster = ++steps == pass.tiling.steps_before_trade ? pass.tiling.cluster : 1;
    while (rest > 1) {
      while (left == 1) left = (segment++)->size;
      const std::int64_t piece = std::min(rest, left);
      const std::int64_t last = std::gcd(piece, cluster >> trailing_zeros(cluster));
      for (const std::int64_t part : {piece / last, last}) {
        std::ranges::copy(prime_factors(part), std::back_inserter(radices));
      }
      rest /= piece;
      left /= piece;
    }
  }
  return radices;
}

/// Gives a pass's tile digits to registers, threads and blocks.
class Arranger {
 public:
  explicit Arranger(const Pass& pass)
      : pass_(pass), radices_(stage_radices(pass)), stages_(static_cast<int>(radices_.size())) {
    radices_.resize(digits(), 2);
  }

  [[nodiscard]] const std::vector<int>& radices() const { return radices_; }

  /// The steps that have stages, laid out as if none touched global memory. Spare registers take
  /// the digits of later stages, since points that differ only in those have the same twiddles.
  /// Lanes take the digits of the lines, since lines read the same entries of the twiddle tables.
  ///
  /// Up to their trade, a cluster's blocks are numbered by the digits of the stages that follow it.
  /// After it they are numbered by the last stages before it. Those digits lie in the middle of
  /// both the input index and the frequency, away from the low ones that the lanes need.
  [[nodiscard]] std::vector<Step> inner_steps() const {
    const Tiling& tiling = pass_.tiling;
    const int trade = stage_count(tiling.length_before_trade());
    std::vector<Step> steps;
    for (int done = 0; std::ssize(steps) < tiling.steps(); done += steps.back().stages) {
      const int stages = stages_ == 0 ? 0 : stage_count(tiling.radices[steps.size()]);
      const TileDigits blocks =
          block_digits(done < trade ? ascending(trade, stages_) : descending(0, trade));
      steps.push_back(arranged({.first_stage = done, .stages = stages, .blocks = blocks},
                               concatenate({ascending(stages_, digits()), ascending(0, done),
                                            descending(done, stages_)}),
                               false));
    }
    return steps;
  }

  /// The step, laid out so that its lanes follow memory on one side.
  [[nodiscard]] Step touching(const Step& step, Side side) const {
    const Role& role = pass_.role;
    const Side fixes_up = role.fix_up == FixUp::on_load ? Side::in : Side::out;
    const bool does_all = step.stages == stages_;  // so it may both load and store
    return arranged(step, memory_order(side),
                    role.mirrors_share_threads() && (side == fixes_up || does_all));
  }

  /// The step with no stages that does a sliding sum. Its registers have consecutive frames.
  [[nodiscard]] Step sliding(const TileDigits& blocks) const {
    const int frame_bits = ceil_log2(sliding_frames(pass_.tiling, pass_.role));
    Step step{.registers = ascending(stages_, stages_ + frame_bits),
              .threads = memory_order(Side::in),
              .blocks = blocks};
    for (const int taken : concatenate({step.registers, blocks})) std::erase(step.threads, taken);
    return step;
  }

  /// Whether the step's warps touch runs of neighbouring elements that have at least these bytes,
  /// or else that take the whole warp.
  [[nodiscard]] bool coalesces(const Step& step, Side side, int bytes) const {
    const TileDigits order = memory_order(side);
    const TileDigits run(order.begin(), std::ranges::mismatch(order, step.threads).in1);
    const Format format = side == Side::in ? pass_.addressing.in : pass_.addressing.out;
    return size_of(run) >= std::min(bytes / format.bytes(), warp_threads);
  }

 private:
  [[nodiscard]] int digits() const { return stages_ + pass_.tiling.line_bits; }

  [[nodiscard]] int size_of(const TileDigits& digits) const {
    int size = 1;
    for (const int digit : digits) size *= radices_[digit];
    return size;
  }

  /// The earliest of the candidates whose radices multiply to the size of the cluster.
  [[nodiscard]] TileDigits block_digits(const TileDigits& candidates) const {
    TileDigits chosen;
    for (const int digit : candidates) {
      if (pass_.tiling.cluster % (size_of(chosen) * radices_[digit]) == 0) chosen.push_back(digit);
    }
    std::ranges::sort(chosen, {}, [&](int digit) { return std::pair(radices_[digit], digit); });
    return chosen;
  }

  /// All the tile digits, sorted by how far each moves in memory on one side. Stage s takes the
  /// highest digit that is left of the input index and gives the lowest that is left of the
  /// frequency, so a segment's digits fall in the input and rise in the output. The digit that
  /// picks a mirror line is last.
  [[nodiscard]] TileDigits memory_order(Side side) const {
    const Addressing& addressing = pass_.addressing;
    const bool load = side == Side::in;
    const std::vector<int> starts = addressing.segment_starts();
    std::vector<int> segments = ascending(0, static_cast<int>(addressing.segments.size()));
    std::ranges::stable_sort(segments, {},
                             [&](int each) { return addressing.segments[each].distance(side); });
    TileDigits order;
    for (const int each : segments) {
      order = concatenate({order, (load ? descending : ascending)(starts[each], starts[each + 1])});
    }

    const FastLines fast = load ? addressing.load : addressing.store;
    const int mirror_digit = digits() - int{pass_.role.mirror_lines};
    const int begin = std::min(stages_ + fast.first, mirror_digit);
    const int end = std::min(begin + fast.count, mirror_digit);
    const auto middle = order.begin() + stage_count(fast.after);
    return concatenate({{order.begin(), middle},
                        ascending(begin, end),
                        {middle, order.end()},
                        ascending(stages_, begin),
                        ascending(end, digits())});
  }

  /// Completes a step's layout. Its stages' digits are in registers, and its `blocks` are given.
  /// The last digits in `order` go to spare registers, for as long as that gives a thread no more
  /// DFTs to do. The other digits go to the threads, in rounds. A step with no stages has registers
  /// to spare, and spends a quarter more of them to have fewer rounds. If the step `pairs` mirror
  /// points, the last digit must go to a register.
  [[nodiscard]] Step arranged(Step step, TileDigits order, bool pairs) const {
    step.registers = ascending(step.first_stage, step.first_stage + step.stages);
    for (const int taken : concatenate({step.registers, step.blocks})) std::erase(order, taken);
    const int unit = pairs ? 2 : 1;
    const std::int64_t dfts = unit * ceil_divide(size_of(order) / unit, pass_.tiling.threads);
    const std::int64_t room = step.stages == 0 ? dfts + (dfts / 4) : dfts;
    const auto dfts_with = [&](TileDigits::iterator spare) {
      return size_of({spare, order.end()}) *
             ceil_divide(size_of({order.begin(), spare}), pass_.tiling.threads);
    };
    auto spare = order.end();
    while (spare != order.begin() && dfts_with(spare - 1) <= room) --spare;

    step.threads.assign(order.begin(), spare);
    std::sort(spare, order.end());  // lines last, so that each line's registers are neighbours
    step.registers.insert(step.registers.end(), spare, order.end());
    return step;
  }

  const Pass& pass_;
  std::vector<int> radices_;
  int stages_;
};

}  // namespace

std::int64_t block_run(const Pass& pass, const Tiling& tiling, Side side) {
  const std::int64_t trade = tiling.length_before_trade();
  const std::int64_t begin = side == Side::in ? trade : trade / tiling.cluster;
  return pass.addressing.run_without(begin, begin * tiling.cluster, side, side);
}

bool can_coalesce(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const Addressing& addressing = pass.addressing;
  // The usual case needs no layout.
  const bool plain = addressing.segments.size() == 1 &&
                     (is_power_of_two(tiling.length()) || addressing.load.count > 0);
  const std::int64_t run =
      std::min(block_run(pass, tiling, Side::in), block_run(pass, tiling, Side::out));
  if (tiling.cluster == 1 || (plain && run * pass.role.point_bytes >= sector_bytes)) return true;

  const Arranger arranger(pass);
  const std::vector<Step> steps = arranger.inner_steps();
  const auto serves = [&](const Step& step, Side side, Format format) {
    return arranger.coalesces(arranger.touching(step, side), side,
                              sector_bytes * format.bytes() / pass.role.point_bytes);
  };
  return serves(steps.front(), Side::in, pass.addressing.in) &&
         serves({.blocks = steps.back().blocks}, Side::out, pass.addressing.out);
}

TileLayout arrange(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const Arranger arranger(pass);
  TileLayout layout{.radices = arranger.radices(), .steps = arranger.inner_steps()};
  std::vector<Step>& steps = layout.steps;

  // The first and last steps load and store by themselves if their accesses would coalesce. If not,
  // as in very short rows, an extra step with no stages does it, at the price of an exchange. A
  // convolution ends in its first step's layout, so it needs nothing for the store. Nor does an
  // OverlapAdd, which stores from shared memory.
  const Step loading = arranger.touching(steps.front(), Side::in);
  if (pass.role.slides()) {
    steps.insert(steps.begin(), arranger.sliding(loading.blocks));
  } else if (arranger.coalesces(loading, Side::in, least_run_bytes(tiling, Side::in)) ||
             tiling.cluster > 1) {
    steps.front() = loading;
  } else {
    steps.insert(steps.begin(), arranger.touching({}, Side::in));
  }
  const Step storing = steps.size() == 1 ? loading : arranger.touching(steps.back(), Side::out);
  if (pass.role.convolves || pass.role.overlap_adds() ||
      arranger.coalesces(storing, Side::out, least_run_bytes(tiling, Side::out))) {
    steps.back() = storing;
  } else {
    steps.push_back(
        arranger.touching({.first_stage = tiling.stages(), .blocks = storing.blocks}, Side::out));
  }
  return layout;
}

TileLayout lay_out(const Pass& pass) {
  const Tiling& tiling = pass.tiling;
  const int point_bytes = pass.role.point_bytes;
  TileLayout layout = arrange(pass);
  if (pass.role.fixes_up_whole() || pass.role.fix_up == FixUp::between ||
      pass.role.overlap_adds()) {
    layout.shared_bytes = point_bytes * static_cast<int>(tiling.tile_points());
  }
  if (layout.steps.size() > 1)
    layout.shared_bytes = point_bytes * assign_slots(layout, point_bytes);
  if (pass.role.convolves) {
    layout.shared_bytes = reversed_steps(layout, tiling.stages(), point_bytes).shared_bytes;
  }
  layout.shared_bytes += point_bytes * static_cast<int>(carry_points(tiling, pass.role));
  return layout;
}

TileLayout reversed_steps(const TileLayout& layout, int stages, int point_bytes) {
  const auto opposite = [&](int digit) { return digit < stages ? stages - 1 - digit : digit; };
  TileLayout back = layout;
  std::ranges::reverse(back.steps);
  for (Step& step : back.steps) {
    step.first_stage = stages - step.first_stage - step.stages;
    for (TileDigits* digits : {&step.registers, &step.threads, &step.blocks})
      std::ranges::transform(*digits, digits->begin(), opposite);
    const auto spare = step.registers.begin() + step.stages;
    std::sort(step.registers.begin(), spare);
    std::sort(spare, step.registers.end());
    if (!step.slot_weights.empty())
      std::reverse(step.slot_weights.begin(), step.slot_weights.begin() + stages);
  }
  std::reverse(back.radices.begin(), back.radices.begin() + stages);
  // A trade's slots must follow the lanes of the step that sends, which is now the other one.
  if (!back.steps.front().blocks.empty()) {
    const std::vector<int> received = back.steps.front().slot_weights;
    back.shared_bytes = std::max(back.shared_bytes, point_bytes * assign_slots(back, point_bytes));
    back.steps.front().slot_weights = received;
  }
  return back;
}

}  // namespace stagefft::plans
