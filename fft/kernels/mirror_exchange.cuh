// An exchange within a block that holds whole transforms, or lines and their twins: each register
// receives the point whose index is the negative of its own, along every axis.
//
// A point's slot is its thread's number, with its register's bits above that. The bits of each
// axis then lie in rising order, though not side by side, so -(slot & mask) & mask negates that
// axis. This only permutes the lanes' bits, and so has no bank conflicts.
#pragma once

#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

template <class Real, class Step, Side Where, bool Twins, class... Segments>
class MirrorExchange {
 public:
  static STAGEFFT_INLINE void send(int index, Complex<Real> point) {
    block::store_shared(block::thread() + Step::template of_register<Slots>(index), point);
  }

  /// Between two barriers, so that it may follow any other exchange and precede `receive`.
  static STAGEFFT_INLINE void send_all(const Complex<Real>* points) {
    block::barrier();
    STAGEFFT_UNROLL
    for (int index = 0; index < Step::Registers::size; ++index) send(index, points[index]);
    block::barrier();
  }

  /// After a barrier. It `borrows` if lower digits of the first segment's axis are not all zero.
  static STAGEFFT_INLINE Complex<Real> receive(int index, bool borrows = false) {
    const int own = Step::template of_register<Slots>(index);
    constexpr int lines = ~(mask<Segments>() | ...);
    constexpr int twin =
        Twins ? Slots::weight(Step::Registers::count + Step::Threads::count - 1) : 0;
    constexpr int in_thread = Step::Threads::size - 1;
    return block::load_shared<Real>(
        ((block::thread() ^ (twin & in_thread)) & lines) + ((own ^ (twin & ~in_thread)) & lines) +
        (negated<Segments>(own, borrows && Segments::number == 0) + ...));
  }

 private:
  struct Slots {
    static constexpr int weight(int bit) {
      if (Step::Registers::weight(bit) == 0) return Step::Threads::weight(bit);
      return Step::Threads::size << (Where == Side::in ? Step::Registers::count_above(bit)
                                                       : Step::Registers::count_below(bit));
    }
  };

  template <class Segment>
  static constexpr int mask() {
    int bits = 0;
    for (int bit = Segment::first; bit < Segment::end; ++bit) bits |= Slots::weight(bit);
    return bits;
  }

  /// Once a register's share is not zero, the result falls as that rises. So a thread negates only
  /// twice, and the rest are immediates.
  template <class Segment>
  static STAGEFFT_INLINE int negated(int own, bool borrows) {
    constexpr int bits = mask<Segment>();
    constexpr int in_registers = bits & -Step::Threads::size;
    const int share = own & bits;
    const int anchor = share == 0 ? 0 : in_registers & -in_registers;
    return (-((block::thread() & bits) + anchor + int{borrows}) & bits) + (anchor - share);
  }
};

}  // namespace stagefft::kernels
