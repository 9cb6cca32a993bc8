// Gives each register its *mirror point* through shared memory: the point at -k for the one at k,
// along every axis. The tile must hold whole transforms, or in one block lines and their mirror
// lines.
//
// Here a point's slot is its thread's number, with its register's digits above that. In the steps
// that load and store, the low part of each axis's index is a run of thread digits, and the high
// part is a run of register digits. Negating the low part only permutes the lanes, and negating the
// high part takes an immediate.
//
// In a cluster this is a trade. A point goes to the block that holds its mirror point, into the
// slot that it would have in its own.
#pragma once

#include "fft/kernels/trades.cuh"
#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

/// `Where` says whether the tile digits stand for input indices or for frequencies.
template <class Real, class Step, Side Where, bool MirrorLines, class... Segments>
class MirrorExchange {
 public:
  static constexpr bool is_trade = Step::Blocks::size > 1;
  static_assert(!(is_trade && MirrorLines));

  static STAGEFFT_INLINE void send(int reg, Complex<Real> point) {
    const int offset = Step::template of_register<Slots>(reg);
    if constexpr (is_trade) {
      block::store_in_cluster((mirror_rank<Segments>(reg) + ...), Step::thread(reg), offset, point);
    } else {
      block::store_shared(Step::thread(reg) + offset, point);
    }
  }

  /// Comes between the last `send` and the first `receive`.
  static STAGEFFT_INLINE void wait(Trades& trades) {
    if constexpr (is_trade) {
      trades.wait<Real, Step>();
    } else {
      block::barrier();
    }
  }

  /// Sends every register. It waits on each side, so it may directly follow another exchange, and
  /// `receive` may directly follow it.
  static STAGEFFT_INLINE void send_all(const Complex<Real>* points, Trades& trades) {
    if constexpr (is_trade) {
      trades.open(true);
      Trades::wait_until_open();
    } else {
      block::barrier();
    }
    Step::for_each_register([&](int reg) { send(reg, points[reg]); });
    wait(trades);
  }

  /// Set `borrows` if the line's number holds lower digits of the first segment's index, and they
  /// are not all zero. The mirror of index j is then at -j - 1 instead of -j.
  static STAGEFFT_INLINE Complex<Real> receive(int reg, bool borrows = false) {
    constexpr int mirror_line = MirrorLines ? Slots::weight(digits - 1) : 0;
    return block::load_shared<Real>(
        mirror_line + Step::template of<MirrorLine>(reg) +
        (negated<Segments>(reg, borrows && Segments::number == 0) + ...));
  }

 private:
  static constexpr int digits = Step::Registers::count + Step::Threads::count + Step::Blocks::count;

  struct Slots {
    static constexpr int weight(int digit) {
      if (Step::Registers::weight(digit) == 0) return Step::Threads::weight(digit);
      return Step::Threads::size * (Where == Side::in
                                        ? Step::Registers::size_among(digit + 1, digits)
                                        : Step::Registers::size_among(0, digit));
    }
  };

  /// What the digits that number the lines add to the mirror point's slot. With mirror lines, the
  /// top digit d becomes 1 - d.
  struct MirrorLine {
    static constexpr int weight(int digit) {
      if (digit < Step::Radices::count) return 0;
      return MirrorLines && digit == digits - 1 ? -Slots::weight(digit) : Slots::weight(digit);
    }
  };

  /// What `value` of a segment's index adds to the slot, if that is the weight of one digit.
  template <class Segment>
  static constexpr int slots_for(int value) {
    for (int digit = Segment::first; digit < Segment::end; ++digit) {
      if (Segment::template Index<Where>::weight(digit) == value) return Slots::weight(digit);
    }
    return 0;
  }

  /// A segment's index modulo this is its low part, which has all its digits that are not in
  /// registers. In a cluster, some that are in registers may lie below those of the blocks.
  template <class Segment>
  static constexpr int low_size = [] {
    int size = 1;
    for (int digit = Segment::first; digit < Segment::end; ++digit) {
      if (Step::Registers::weight(digit) > 0) continue;
      size = larger(size, Segment::template Index<Where>::weight(digit) * Step::Radices::of(digit));
    }
    return size;
  }();

  template <class Segment>
  static STAGEFFT_INLINE int low_part(int reg) {
    using Index = typename Segment::template Index<Where>;
    return Step::template of_thread<Index>(reg) +
           (Step::template of_register<Index>(reg) % low_size<Segment>);
  }

  /// What a segment's index, taken modulo its size, adds to a coordinate. `Lower` are the terms of
  /// the digits that it has gone through so far.
  template <class Segment, class Coordinate, Term... Lower>
  static STAGEFFT_INLINE int contribution(int index) {
    constexpr int done = sizeof...(Lower);
    if constexpr (Segment::first + done == Segment::end) {
      return WeightedSum<Term{1, 0}, Lower...>::of(index);
    } else {
      constexpr int digit = Where == Side::out ? Segment::first + done : Segment::end - 1 - done;
      return contribution<Segment, Coordinate, Lower...,
                          Term{Step::Radices::of(digit), Coordinate::weight(digit)}>(index);
    }
  }

  /// What one segment's negated index adds to the rank of a block.
  template <class Segment>
  static STAGEFFT_INLINE int mirror_rank(int reg) {
    return contribution<Segment, typename Step::Blocks>(Segment::size - low_part<Segment>(reg));
  }

  /// What one segment's negated index adds to the slot.
  template <class Segment>
  static STAGEFFT_INLINE int negated(int reg, bool borrows) {
    constexpr int low = low_size<Segment>;
    constexpr int high_weight = slots_for<Segment>(low);
    const int high = Step::template of_register<typename Segment::template Index<Where>>(reg) / low;

    // A thread negates only two indices, whose high parts are 0 and 1. Each higher one then lies a
    // constant distance before the second.
    const int anchor = smaller(high, 1);
    const int before = (anchor - high) * high_weight;
    if constexpr (!is_trade && is_power_of_two(Step::Threads::size * Step::Registers::size)) {
      // If all digits are bits, a mask negates the index where it lies in the slot.
      constexpr int bits =
          ((low - 1) * slots_for<Segment>(1)) + (((Segment::size / low) - 1) * high_weight);
      return (-((Step::thread(reg) & bits) + (anchor * high_weight) + int{borrows}) & bits) +
             before;
    } else {
      const int index = low_part<Segment>(reg) + int{borrows} + (anchor * low);
      return contribution<Segment, Slots>(Segment::size - index) + before;
    }
  }
};

}  // namespace stagefft::kernels
