// Says which point of a tile each register of each thread holds during a step.
//
// A *line* is the points that one pass transforms together, such as a row or a column. A *tile* is
// the lines that one block or cluster takes. Every size in it is a power of two, so a point's
// position is a string of *tile bits*. A step's layout says which of them make up the number of the
// register, of the thread and of the block. docs/design.md has a worked example.
//
// Tile bit s, for s < stages, is the bit that stage s works on. Before that stage it is a bit of
// the input index, and after it a bit of the frequency. An axis's first stage takes the highest bit
// of the input index and gives the lowest of the frequency, so no data moves for the sake of bit
// reversal. The bits from `stages` up number the lines.
//
// A *coordinate* is a number that is the sum of a weight for each tile bit that is set, such as a
// point's input index or its slot in shared memory. It is written as a type with `weight(bit)`.
// Throughout the kernels, `reg` is the number of a register: an index into a thread's points.
#pragma once

#include "fft/kernels/block.cuh"
#include "fft/kernels/meta.cuh"

namespace stagefft::kernels {

/// Adds up a weight for each set bit of `counter`. The lowest `Run` bits have Weight, 2·Weight,
/// 4·Weight and so on, and `Rest` are the weights of the bits above. A run of weights that double
/// costs one mask and one multiply, so it is made as long as possible. For example, the weights 4,
/// 8, 1 give (counter & 3)·4 + (counter >> 2 & 1).
template <int Run, int Weight, int... Rest>
struct WeightedSum {
  static STAGEFFT_INLINE int of(int counter) { return (counter & ((1 << Run) - 1)) * Weight; }
};

template <int Run, int Weight, int Next, int... Rest>
struct WeightedSum<Run, Weight, Next, Rest...> {
  static STAGEFFT_INLINE int of(int counter) {
    if constexpr (Next == Weight << Run) {
      return WeightedSum<Run + 1, Weight, Rest...>::of(counter);
    } else {
      return WeightedSum<Run, Weight>::of(counter) +
             WeightedSum<1, Next, Rest...>::of(counter >> Run);
    }
  }
};

/// The tile bits that make up a *counter*, lowest first. A counter is the number of a register, a
/// thread or a block. With Bits<9, 8>, for example, counter 1 has tile bit 9 set.
template <int... Bit>
struct Bits {
  static constexpr int count = sizeof...(Bit);
  static constexpr int size = 1 << count;

  /// How many of these tile bits are lower, or higher, than `bit`.
  static constexpr int count_below([[maybe_unused]] int bit) { return (0 + ... + int{Bit < bit}); }
  static constexpr int count_above(int bit) { return count - count_below(bit + 1); }

  /// What a tile bit adds to the counter, or 0 if it is not among these. So Bits is a coordinate.
  static constexpr int weight([[maybe_unused]] int bit) {
    int position = 0;
    const bool found = ((Bit == bit || ++position < 0) || ...);
    return found ? 1 << position : 0;
  }

  /// What the tile bits of this counter add to a coordinate.
  template <class Coordinate>
  static STAGEFFT_INLINE int contribution(int counter) {
    return WeightedSum<0, 0, Coordinate::weight(Bit)...>::of(counter);
  }

  /// Whether the counter's bits from `position` up stand for the same tile bits in Other.
  template <class Other>
  static constexpr bool agrees_from([[maybe_unused]] int position) {
    return ((weight(Bit) < 1 << position || weight(Bit) == Other::weight(Bit)) && ...);
  }
};

/// Where a step's roots of unity come from.
enum class Roots : unsigned char {
  none,       ///< no stage of the axis comes before this step, so they are all 1
  table,      ///< one table entry each
  two_level,  ///< a coarse entry times a fine one, which keeps the tables near sqrt(N)
};

/// The stages that each thread runs in its registers between two exchanges, and the tile's layout
/// meanwhile. The lowest register bits are those of the stages, in order, and any that number lines
/// are the highest. A step with no stages serves only to coalesce the loads or the stores.
///
/// Bit s of `AxisStarts` is set if the tile's stage s > 0 is the first of another axis.
template <int FirstStage, int Stages, int AxisStarts, Roots Source, class RegisterBits,
          class ThreadBits, class BlockBits>
struct Step {
  using Registers = RegisterBits;
  using Threads = ThreadBits;
  /// Of a block's rank in its cluster.
  using Blocks = BlockBits;
  static constexpr int first_stage = FirstStage;
  static constexpr int stages = Stages;
  static constexpr Roots roots = Source;

  static constexpr bool starts_axis(int stage) { return (AxisStarts >> stage & 1) != 0; }
  /// The tile's first stage on the same axis as `stage`.
  static constexpr int axis_begin(int stage) {
    return stage == 0 || starts_axis(stage) ? stage : axis_begin(stage - 1);
  }
  /// How many of the tile's stages [begin, end) are this step's.
  static constexpr int stages_among(int begin, int end) {
    return larger(smaller(end, FirstStage + Stages) - larger(begin, FirstStage), 0);
  }

  /// A coordinate of the point in register `reg` is of_thread() + of_register(reg). Once loops are
  /// unrolled, the second is an immediate.
  template <class Coordinate>
  static STAGEFFT_INLINE int of_thread() {
    return Threads::template contribution<Coordinate>(block::thread()) +
           Blocks::template contribution<Coordinate>(block::index());
  }
  template <class Coordinate>
  static STAGEFFT_INLINE int of_register(int reg) {
    return Registers::template contribution<Coordinate>(reg);
  }
  template <class Coordinate>
  static STAGEFFT_INLINE int of(int reg) {
    return of_thread<Coordinate>() + of_register<Coordinate>(reg);
  }
};

// Two coordinates. Segment::Index, in traits.cuh, is another.

/// The tile bits [Begin, End) as a number.
template <int Begin, int End>
struct BitField {
  static constexpr int weight(int bit) {
    return Begin <= bit && bit < End ? 1 << (bit - Begin) : 0;
  }
};

/// A point's *slot*: its place in shared memory, counted in points. The planner pads the weights so
/// that no step has a bank conflict; see plans/passes/banks.hpp.
template <int... Weight>
struct SlotWeights {
  static constexpr int weight(int bit) {
    constexpr int weights[] = {Weight...};
    return weights[bit];
  }
};

}  // namespace stagefft::kernels
