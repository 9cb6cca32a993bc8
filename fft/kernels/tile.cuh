// A tile is the lines that one block transforms, and every size in it is a power of two. So an
// element's place is a string of bits, and a layout only has to say where each bit lives.
//
// Tile bit s, for s < stages, is the bit that stage s works on. Before that stage it is a bit of
// the input index, of weight 2^(stages-1-s); after it, a bit of the frequency, of weight 2^s. The
// bits from `stages` up number the lines. No data ever moves for the sake of bit reversal.
#pragma once

#include "fft/kernels/block.cuh"

namespace stagefft::kernels {

/// The sum of Weight·2^i over the set bits i < Run of `counter`, and of Rest over its later bits.
/// Weights that keep doubling join the run, which costs one mask and one multiply however long.
template <int Run, unsigned Weight, unsigned... Rest>
struct WeightedSum {
  static STAGEFFT_INLINE unsigned of(unsigned counter) {
    return (counter & ((1U << Run) - 1)) * Weight;
  }
};

template <int Run, unsigned Weight, unsigned Next, unsigned... Rest>
struct WeightedSum<Run, Weight, Next, Rest...> {
  static STAGEFFT_INLINE unsigned of(unsigned counter) {
    if constexpr (Next == Weight << Run) {
      return WeightedSum<Run + 1, Weight, Rest...>::of(counter);
    } else {
      return WeightedSum<Run, Weight>::of(counter) +
             WeightedSum<1, Next, Rest...>::of(counter >> Run);
    }
  }
};

/// The tile bits that a counter (a register's or a thread's number) stands for, lowest first.
template <int... Bit>
struct Bits {
  static constexpr int size = 1 << sizeof...(Bit);

  static constexpr int at(int position) {
    constexpr int bits[] = {Bit..., -1};
    return position < static_cast<int>(sizeof...(Bit)) ? bits[position] : -1;
  }

  /// The counter's share of a coordinate that gives each tile bit a weight.
  template <class Coordinate>
  static STAGEFFT_INLINE unsigned share(unsigned counter) {
    return WeightedSum<0, 0, Coordinate::weight(Bit)...>::of(counter);
  }
};

/// Where a step's roots of unity come from.
enum class Roots : unsigned char {
  none,   ///< no stage comes before this step, so they are all 1
  table,  ///< one table entry each
  split,  ///< a coarse entry times a fine one, which keeps the tables near sqrt(N)
};

/// Stages that run between two exchanges. Their bits are the lowest register bits, in order.
/// A step without stages only gives global memory a better layout.
template <int FirstStage, int Stages, Roots Source, class RegisterBits, class ThreadBits>
struct Step {
  using Registers = RegisterBits;
  using Threads = ThreadBits;
  static constexpr int first_stage = FirstStage;
  static constexpr int stages = Stages;
  static constexpr Roots roots = Source;

  /// A coordinate of the point in one of this thread's registers. Once loops are unrolled, the
  /// second term is an immediate.
  template <class Coordinate>
  static STAGEFFT_INLINE unsigned of_thread() {
    return Threads::template share<Coordinate>(block::thread());
  }
  template <class Coordinate>
  static STAGEFFT_INLINE unsigned of_register(int index) {
    return Registers::template share<Coordinate>(static_cast<unsigned>(index));
  }
};

// The coordinates.

template <int Stages>
struct InputIndex {
  static constexpr unsigned weight(int bit) { return bit < Stages ? 1U << (Stages - 1 - bit) : 0; }
};

/// What the first `Stages` stages have resolved of the output index.
template <int Stages>
struct Frequency {
  static constexpr unsigned weight(int bit) { return bit < Stages ? 1U << bit : 0; }
};

template <int Stages>
struct LineInTile {
  static constexpr unsigned weight(int bit) { return bit < Stages ? 0 : 1U << (bit - Stages); }
};

/// The place in shared memory. The planner pads these weights so that no step has a bank conflict.
template <unsigned... Weight>
struct Slot {
  static constexpr unsigned weight(int bit) {
    constexpr unsigned weights[] = {Weight...};
    return weights[bit];
  }
};

}  // namespace stagefft::kernels
