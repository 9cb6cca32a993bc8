// A tile is the lines that one block or cluster transforms, and every size in it is a power of two.
// So an element's place is a string of bits, and a layout only has to say where each bit lives.
//
// Tile bit s, for s < stages, is the bit that stage s works on. Before that stage it is a bit of
// the input index, of weight 2^(stages-1-s); after it, a bit of the frequency, of weight 2^s. The
// bits from `stages` up number the lines. No data ever moves for the sake of bit reversal.
#pragma once

#include "fft/kernels/block.cuh"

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
  static constexpr int size = 1 << sizeof...(Bit);

  /// The same, counting only the tile bits below `End`.
  template <int End>
  static constexpr int size_below = 1 << (0 + ... + int{Bit < End});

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
  none,   ///< no stage comes before this step, so they are all 1
  table,  ///< one table entry each
  split,  ///< a coarse entry times a fine one, which keeps the tables near sqrt(N)
};

/// Stages that run between two exchanges. Their bits are the lowest register bits, in order, and
/// any line bits are the highest.
/// A step without stages only gives global memory a better layout.
template <int FirstStage, int Stages, Roots Source, class RegisterBits, class ThreadBits,
          class BlockBits>
struct Step {
  using Registers = RegisterBits;
  using Threads = ThreadBits;
  /// Within the cluster.
  using Blocks = BlockBits;
  static constexpr int first_stage = FirstStage;
  static constexpr int stages = Stages;
  static constexpr Roots roots = Source;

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
};

// The coordinates.

template <int Stages>
struct InputIndex {
  static constexpr int weight(int bit) { return bit < Stages ? 1 << (Stages - 1 - bit) : 0; }
};

/// What the first `Stages` stages have resolved of the output index.
template <int Stages>
struct Frequency {
  static constexpr int weight(int bit) { return bit < Stages ? 1 << bit : 0; }
};

template <int Stages>
struct LineInTile {
  static constexpr int weight(int bit) { return bit < Stages ? 0 : 1 << (bit - Stages); }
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
