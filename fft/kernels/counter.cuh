// Mixed-radix numbers whose radices are known at compile time. Dividing by a constant costs a
// multiply, and by a power of two a shift.
#pragma once

#include "fft/kernels/block.cuh"
#include "fft/kernels/meta.cuh"

namespace stagefft::kernels {

/// The radices of some digits. Any digit past the end of the list has radix 2.
template <int... Radix>
struct Radices {
  static constexpr int count = sizeof...(Radix);

  static constexpr int of(int digit) {
    constexpr int radices[] = {Radix..., 2};
    return radices[smaller(digit, count)];
  }
  /// Of the digits [begin, end).
  static constexpr int product(int begin, int end) {
    return begin < end ? of(begin) * product(begin + 1, end) : 1;
  }
};

constexpr bool is_power_of_two(int value) { return (value & (value - 1)) == 0; }

/// A digit that has `size` values, each of which adds `weight` more than the one before.
struct Term {
  int size;
  int weight;
};

// For counters that are not negative. With a power of two, the mask and the signed shift leave
// kernels shorter than an unsigned division does.

template <int Size>
STAGEFFT_INLINE int remainder(int counter) {
  if constexpr (is_power_of_two(Size)) return counter & (Size - 1);
  return static_cast<int>(static_cast<unsigned>(counter) % Size);
}

template <int Size>
STAGEFFT_INLINE int quotient(int counter) {
  if constexpr (Size == 1) {
    return counter;
  } else if constexpr (is_power_of_two(Size)) {
    return quotient<Size / 2>(counter >> 1);
  } else {
    return static_cast<int>(static_cast<unsigned>(counter) / Size);
  }
}

/// Splits `counter` into digits, lowest first, and adds up each digit times its weight. If a weight
/// is the one before times that one's size, the two digits count as one, which saves a division.
/// For example, {5, 4}, {2, 20}, {3, 1} give counter % 10 · 4 + counter / 10 % 3.
template <Term Run, Term... Rest>
struct WeightedSum {
  static STAGEFFT_INLINE int of(int counter) { return remainder<Run.size>(counter) * Run.weight; }
};

template <Term Run, Term Next, Term... Rest>
struct WeightedSum<Run, Next, Rest...> {
  static STAGEFFT_INLINE int of(int counter) {
    if constexpr (Next.weight == Run.weight * Run.size) {
      return WeightedSum<Term{Run.size * Next.size, Run.weight}, Rest...>::of(counter);
    } else {
      return WeightedSum<Run>::of(counter) +
             WeightedSum<Next, Rest...>::of(quotient<Run.size>(counter));
    }
  }
};

/// The number of a register, a thread or a block, made of these tile digits, lowest first. With
/// digits 9 and 8, for example, counter 1 has a 1 in tile digit 9. See tile.cuh for the terms.
template <class TileRadices, int... Digit>
struct Counter {
  static constexpr int count = sizeof...(Digit);
  static constexpr int size = (1 * ... * TileRadices::of(Digit));

  /// The product of the radices of those of its digits that lie in [begin, end).
  static constexpr int size_among([[maybe_unused]] int begin, [[maybe_unused]] int end) {
    return (1 * ... * (begin <= Digit && Digit < end ? TileRadices::of(Digit) : 1));
  }

  /// What a 1 in a tile digit adds to the counter, or 0 if that digit is not among these. So a
  /// Counter is a coordinate.
  static constexpr int weight([[maybe_unused]] int digit) {
    int place = 1;
    const bool found = ((Digit == digit || (place *= TileRadices::of(Digit)) < 0) || ...);
    return found ? place : 0;
  }

  /// The weight of the lowest digit of `counter` that is not zero.
  static STAGEFFT_INLINE int lowest_weight([[maybe_unused]] int counter) {
    int lowest = 0;
    ((lowest = counter != 0 && counter % constant<weight(Digit)> == 0 ? constant<weight(Digit)>
                                                                      : lowest),
     ...);
    return lowest;
  }

  /// What the tile digits of this counter add to a coordinate.
  template <class Coordinate>
  static STAGEFFT_INLINE int contribution(int counter) {
    return WeightedSum<Term{1, 0}, Term{TileRadices::of(Digit), Coordinate::weight(Digit)}...>::of(
        counter);
  }

  /// Whether every digit that helps to decide counter / 32 has the same weight in Other.
  template <class Other>
  static constexpr bool has_warps_of = ((32 % (weight(Digit) * TileRadices::of(Digit)) == 0 ||
                                         weight(Digit) == Other::weight(Digit)) &&
                                        ...);
};

/// A Counter's digits, as a kernel's name lists them.
template <int... Digit>
struct TileDigits {
  template <class TileRadices>
  using With = Counter<TileRadices, Digit...>;
};

}  // namespace stagefft::kernels
