// Gives each register its *mirror point* through shared memory: the point at -k for the one at k,
// along every axis. The block must hold whole transforms, or lines and their mirror lines.
//
// Here a point's slot is its thread's number, with its register's bits above that. The bits of each
// axis's index then lie in rising order, though not side by side. So with a mask of those bits,
// -(slot & mask) & mask negates the index. That only permutes the lanes, and so has no bank
// conflicts.
#pragma once

#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

/// `Where` says whether the tile bits stand for input indices or for frequencies.
template <class Real, class Step, Side Where, bool MirrorLines, class... Segments>
class MirrorExchange {
 public:
  static STAGEFFT_INLINE void send(int reg, Complex<Real> point) {
    block::store_shared(block::thread() + Step::template of_register<Slots>(reg), point);
  }

  /// Sends every register. It has a barrier on each side, so it may directly follow another
  /// exchange, and `receive` may directly follow it.
  static STAGEFFT_INLINE void send_all(const Complex<Real>* points) {
    block::barrier();
    STAGEFFT_UNROLL
    for (int reg = 0; reg < Step::Registers::size; ++reg) send(reg, points[reg]);
    block::barrier();
  }

  /// A barrier must separate this from `send`. Set `borrows` if the line's number holds lower
  /// digits of the first segment's index, and they are not all zero. The mirror of index j is then
  /// at -j - 1 instead of -j.
  static STAGEFFT_INLINE Complex<Real> receive(int reg, bool borrows = false) {
    const int own = Step::template of_register<Slots>(reg);
    // Masks of slot bits: those that number the lines, and the one that picks the mirror line.
    constexpr int lines = ~(mask<Segments>() | ...);
    constexpr int flip =
        MirrorLines ? Slots::weight(Step::Registers::count + Step::Threads::count - 1) : 0;
    constexpr int in_thread = Step::Threads::size - 1;
    return block::load_shared<Real>(
        ((block::thread() ^ (flip & in_thread)) & lines) + ((own ^ (flip & ~in_thread)) & lines) +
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

  /// The slot bits of one segment, negated. `own` is the register's part of the slot.
  ///
  /// If the register's bits r are not zero, the result is that for the lowest such value, `anchor`,
  /// minus (r - anchor). So a thread negates only twice, for 0 and for `anchor`, and every other
  /// register's offset is an immediate.
  template <class Segment>
  static STAGEFFT_INLINE int negated(int own, bool borrows) {
    constexpr int bits = mask<Segment>();
    constexpr int in_registers = bits & -Step::Threads::size;
    const int own_bits = own & bits;
    const int anchor = own_bits == 0 ? 0 : in_registers & -in_registers;
    return (-((block::thread() & bits) + anchor + int{borrows}) & bits) + (anchor - own_bits);
  }
};

}  // namespace stagefft::kernels
