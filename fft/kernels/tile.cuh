// Says which point of a tile each register of each thread holds during a step.
//
// A *line* is the points that one pass transforms together, such as a row or a column. A *tile* is
// the lines that one block or cluster takes. A point's position in it is a string of *tile digits*.
// A step's layout says which of them make up the number of the register, of the thread and of the
// block. docs/design.md has a worked example.
//
// Each stage has a prime radix, and tile digit s is the one that stage s works on. Before that
// stage it is a digit of the input index, and after it a digit of the frequency. An axis's first
// stage takes the highest digit of the input index and gives the lowest of the frequency, so no
// data moves for the sake of digit reversal. The digits after the stages' are binary, and number
// the lines.
//
// A *coordinate* is a number that is the sum of each tile digit times a weight, such as a point's
// input index or its slot in shared memory. It is written as a type with `weight(digit)`.
// Throughout the kernels, `reg` is the number of a register: an index into a thread's points.
#pragma once

#include "fft/kernels/counter.cuh"

namespace stagefft::kernels {

/// Where a step's roots of unity come from.
enum class Roots : unsigned char {
  none,       ///< no stage of the axis comes before this step, so they are all 1
  table,      ///< one table entry each
  two_level,  ///< a coarse entry times a fine one, which keeps the tables near sqrt(N)
};

/// The stages that each thread runs in its registers between two exchanges, and the tile's layout
/// meanwhile. The lowest register digits are those of the stages, in order, and any that number
/// lines are the highest. A step with no stages serves only to coalesce the loads or the stores.
///
/// The thread digits may have more values than the block has threads. The block then goes through
/// them in *rounds*, each with registers of its own. In the last round, some threads may be idle.
///
/// Bit s of `AxisStarts` is set if the tile's stage s > 0 is the first of another axis. The step
/// receives its points in the slots that `SlotsIn` gives, which are SlotWeights.
template <int BlockThreads, class TileRadices, int FirstStage, int Stages, int AxisStarts,
          Roots Source, class RegisterDigits, class ThreadDigits, class BlockDigits, class SlotsIn>
struct Step {
  using Radices = TileRadices;
  using Slots = SlotsIn;
  /// Within one round.
  using Registers = typename RegisterDigits::template With<Radices>;
  using Threads = typename ThreadDigits::template With<Radices>;
  /// Of a block's rank in its cluster.
  using Blocks = typename BlockDigits::template With<Radices>;

  static constexpr int block_threads = BlockThreads;
  static constexpr int first_stage = FirstStage;
  static constexpr int stages = Stages;
  static constexpr int radix = Radices::product(FirstStage, FirstStage + Stages);
  static constexpr Roots roots = Source;
  /// Of all rounds.
  static constexpr int registers = ((Threads::size - 1) / BlockThreads + 1) * Registers::size;

  static constexpr bool starts_axis(int stage) { return (AxisStarts >> stage & 1) != 0; }
  /// The tile's first stage on the same axis as `stage`.
  static constexpr int axis_begin(int stage) {
    return stage == 0 || starts_axis(stage) ? stage : axis_begin(stage - 1);
  }

  /// The value of the thread digits, in the round that a register belongs to.
  static STAGEFFT_INLINE int thread(int reg) {
    // Keeping each round's coordinates from the loads until the stores would spill.
    constexpr bool anew = Stages == 0 && FirstStage > 0 && Threads::size > BlockThreads;
    return (anew ? block::thread_anew(BlockThreads) : block::thread()) + first_thread(reg);
  }
  /// Whether this thread has a point in the register, and so is not idle in its round.
  static STAGEFFT_INLINE bool holds(int reg) {
    return first_thread(reg) + BlockThreads <= Threads::size || thread(reg) < Threads::size;
  }
  /// Calls `visit(reg)` for every `Every`-th register that holds a point.
  template <int Every = 1, class Visit>
  static STAGEFFT_INLINE void for_each_register(Visit visit) {
    STAGEFFT_UNROLL
    for (int first = 0; first < registers; first += Registers::size) {
      if (!holds(first)) continue;
      STAGEFFT_UNROLL
      for (int each = 0; each < Registers::size; each += Every) visit(first + each);
    }
  }

  /// A coordinate of the point in register `reg` is of_thread(reg) + of_register(reg). The first is
  /// the same throughout a round. Once loops are unrolled, the second is an immediate. An idle
  /// thread gets the coordinates of another's point.
  template <class Coordinate>
  static STAGEFFT_INLINE int of_thread(int reg) {
    return Threads::template contribution<Coordinate>(thread(reg)) +
           Blocks::template contribution<Coordinate>(block::index());
  }
  template <class Coordinate>
  static STAGEFFT_INLINE int of_register(int reg) {
    return Registers::template contribution<Coordinate>(reg);
  }
  template <class Coordinate>
  static STAGEFFT_INLINE int of(int reg) {
    return of_thread<Coordinate>(reg) + of_register<Coordinate>(reg);
  }

  /// A coordinate: the tile digits [Begin, End), as a number with the lowest first.
  template <int Begin, int End>
  struct Field {
    static constexpr int weight(int digit) {
      return Begin <= digit && digit < End ? Radices::product(Begin, digit) : 0;
    }
  };
  template <int Begin, int End>
  static STAGEFFT_INLINE int field(int reg) {
    return of<Field<Begin, End>>(reg);
  }

 private:
  static constexpr int first_thread(int reg) { return reg / Registers::size * BlockThreads; }
};

/// A coordinate: a point's *slot*, which is its place in shared memory, counted in points. The
/// planner pads the weights to avoid bank conflicts; see plans/passes/banks.hpp.
template <int... Weight>
struct SlotWeights {
  static constexpr int weight(int digit) {
    constexpr int weights[] = {Weight...};
    return weights[digit];
  }
};

}  // namespace stagefft::kernels
