// A tile is the lines that one block or cluster transforms, and every size in it is a power of two.
// So an element's place is a string of bits, and a layout only has to say where each bit lives.
//
// Tile bit s, for s < stages, is the bit that stage s works on. Before that stage it is a bit of
// the input index, and after it a bit of the frequency: an axis's first stage takes the highest bit
// of the one and gives the lowest of the other. The bits from `stages` up number the lines. No data
// ever moves for the sake of bit reversal.
#pragma once

#include "fft/kernels/block.cuh"
#include "fft/kernels/meta.cuh"

namespace stagefft::kernels {

/// The sum of Weight·2^i over the set bits i < Run of `counter`, and of Rest over its later bits.
/// Weights that keep doubling join the run, which costs one mask and one multiply however long.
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

/// The tile bits that a counter (a register's, thread's or block's number) stands for, lowest
/// first.
template <int... Bit>
struct Bits {
  static constexpr int count = sizeof...(Bit);
  static constexpr int size = 1 << count;

  static constexpr int count_below([[maybe_unused]] int bit) { return (0 + ... + int{Bit < bit}); }
  static constexpr int count_above(int bit) { return count - count_below(bit + 1); }

  /// What a tile bit adds to the counter; 0 if it lives elsewhere. So Bits is a coordinate too.
  static constexpr int weight([[maybe_unused]] int bit) {
    int position = 0;
    const bool found = ((Bit == bit || ++position < 0) || ...);
    return found ? 1 << position : 0;
  }

  /// The counter's share of a coordinate, which is any type that gives each tile bit a weight.
  template <class Coordinate>
  static STAGEFFT_INLINE int share(int counter) {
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
  none,   ///< no stage of the axis comes before this step, so they are all 1
  table,  ///< one table entry each
  split,  ///< a coarse entry times a fine one, which keeps the tables near sqrt(N)
};

/// Stages that run between two exchanges. Their bits are the lowest register bits, in order, and
/// any line bits are the highest.
/// A step without stages only gives global memory a better layout.
/// Bit s of `AxisStarts` says that the tile's stage s > 0 begins another axis.
template <int FirstStage, int Stages, int AxisStarts, Roots Source, class RegisterBits,
          class ThreadBits, class BlockBits>
struct Step {
  using Registers = RegisterBits;
  using Threads = ThreadBits;
  /// Within the cluster.
  using Blocks = BlockBits;
  static constexpr int first_stage = FirstStage;
  static constexpr int stages = Stages;
  static constexpr Roots roots = Source;

  static constexpr bool starts_axis(int stage) { return (AxisStarts >> stage & 1) != 0; }
  /// The first stage along the same axis.
  static constexpr int axis_begin(int stage) {
    return stage == 0 || starts_axis(stage) ? stage : axis_begin(stage - 1);
  }
  /// How many of the tile's stages [begin, end) are this step's.
  static constexpr int stages_among(int begin, int end) {
    return larger(smaller(end, FirstStage + Stages) - larger(begin, FirstStage), 0);
  }

  /// A coordinate of the point in a register is the sum of these two. Once loops are unrolled, the
  /// second is an immediate.
  template <class Coordinate>
  static STAGEFFT_INLINE int of_thread() {
    return Threads::template share<Coordinate>(block::thread()) +
           Blocks::template share<Coordinate>(block::index());
  }
  template <class Coordinate>
  static STAGEFFT_INLINE int of_register(int index) {
    return Registers::template share<Coordinate>(index);
  }
  template <class Coordinate>
  static STAGEFFT_INLINE int of(int index) {
    return of_thread<Coordinate>() + of_register<Coordinate>(index);
  }
};

// Coordinates. Segment, in traits.cuh, has two more.

/// The tile bits [Begin, End) as a number.
template <int Begin, int End>
struct Field {
  static constexpr int weight(int bit) {
    return Begin <= bit && bit < End ? 1 << (bit - Begin) : 0;
  }
};

/// The place in shared memory. The planner pads these weights so that no step has a bank conflict.
template <int... Weight>
struct Slot {
  static constexpr int weight(int bit) {
    constexpr int weights[] = {Weight...};
    return weights[bit];
  }
};

}  // namespace stagefft::kernels
