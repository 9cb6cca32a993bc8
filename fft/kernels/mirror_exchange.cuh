// Gives each register its *mirror point* through shared memory: the point at -k for the one at k,
// along every axis. The block must hold whole transforms, or lines and their mirror lines.
//
// Here a point's slot is its thread's number, with its register's digits above that. In the steps
// that load and store, the low part of each axis's index is a run of thread digits, and the high
// part is a run of register digits. Negating the low part only permutes the lanes, and negating the
// high part takes an immediate.
#pragma once

#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

/// `Where` says whether the tile digits stand for input indices or for frequencies.
template <class Real, class Step, Side Where, bool MirrorLines, class... Segments>
class MirrorExchange {
 public:
  static STAGEFFT_INLINE void send(int reg, Complex<Real> point) {
    block::store_shared(Step::thread(reg) + Step::template of_register<Slots>(reg), point);
  }

  /// Sends every register. It has a barrier on each side, so it may directly follow another
  /// exchange, and `receive` may directly follow it.
  static STAGEFFT_INLINE void send_all(const Complex<Real>* points) {
    block::barrier();
    Step::for_each_register([&](int reg) { send(reg, points[reg]); });
    block::barrier();
  }

  /// A barrier must separate this from `send`. Set `borrows` if the line's number holds lower
  /// digits of the first segment's index, and they are not all zero. The mirror of index j is then
  /// at -j - 1 instead of -j.
  static STAGEFFT_INLINE Complex<Real> receive(int reg, bool borrows = false) {
    constexpr int mirror_line = MirrorLines ? Slots::weight(digits - 1) : 0;
    return block::load_shared<Real>(
        mirror_line + Step::template of<MirrorLine>(reg) +
        (negated<Segments>(reg, borrows && Segments::number == 0) + ...));
  }

 private:
  static constexpr int digits = Step::Registers::count + Step::Threads::count;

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

  /// What one segment's negated index adds to the slot.
  template <class Segment>
  static STAGEFFT_INLINE int negated(int reg, bool borrows) {
    using Index = typename Segment::template Index<Where>;
    constexpr int low_size = Step::Threads::size_among(Segment::first, Segment::end);
    const int high = Step::template of_register<Index>(reg) / low_size;

    // A thread negates only two indices, whose high parts are 0 and 1. Each higher one then lies a
    // constant distance before the second.
    const int anchor = smaller(high, 1);
    constexpr Term low_part{low_size, slots_for<Segment>(1)};
    constexpr Term high_part{Segment::size / low_size, slots_for<Segment>(low_size)};
    const int before = (anchor - high) * high_part.weight;
    if constexpr (is_power_of_two(Step::Threads::size * Step::Registers::size)) {
      // If all digits are bits, a mask negates the index where it lies in the slot.
      constexpr int bits =
          ((low_size - 1) * low_part.weight) + ((high_part.size - 1) * high_part.weight);
      return (-((Step::thread(reg) & bits) + (anchor * high_part.weight) + int{borrows}) & bits) +
             before;
    } else {
      const int low = Step::template of_thread<Index>(reg) + int{borrows};
      return WeightedSum<low_part, high_part>::of(Segment::size - low - (anchor * low_size)) +
             before;
    }
  }
};

}  // namespace stagefft::kernels
