// The further arguments of a pass that reads affine indices; see location.cuh. They are a list of
// words, which fft/gpu/fused_words.cpp writes. A kernel's name may fix the values of some.
#pragma once

#include "fft/kernels/arguments.cuh"
#include "fft/kernels/block.cuh"

namespace stagefft::kernels {

/// Stands for a word that is known only at run time.
inline constexpr int varies = -(1 << 30);

/// Has one value for each word.
template <int... Value>
struct Constants {
  static constexpr int values[] = {Value..., varies};
};

/// Each affine index has its words in turn, and then each *move*. A move is a stride that is no
/// loop over the lines, such as that of a position that folds.
template <int Segments, int Digits, int Indices, int Moves, int ParameterBytes, class Known>
struct FusedArguments : PassArguments<Digits> {
  static constexpr int per_index = 4 + Segments + Digits;
  static constexpr int per_move = 2 + Indices;

  long long words[(Indices * per_index) + (Moves * per_move)];
  /// For users' functions. The extra byte keeps the array from being empty.
  alignas(16) unsigned char parameters[ParameterBytes + 1];

  /// An affine index's value at the point whose indices are all zero.
  [[nodiscard]] STAGEFFT_INLINE long long origin(int index) const { return of_index(index, 0); }
  /// If it is one of a port's Bounds, the points within them have a value in [0, limit).
  [[nodiscard]] STAGEFFT_INLINE long long limit(int index) const { return of_index(index, 1); }

  // Its strides: from a point's first part to its second, from one term to the next, along a
  // segment, and along a digit of a line's number.

  [[nodiscard]] STAGEFFT_INLINE long long per_part(int index) const { return of_index(index, 2); }
  [[nodiscard]] STAGEFFT_INLINE long long per_term(int index) const { return of_index(index, 3); }
  [[nodiscard]] STAGEFFT_INLINE long long per_point(int index, int segment) const {
    return of_index(index, 4 + segment);
  }
  [[nodiscard]] STAGEFFT_INLINE long long per_line(int index, int digit) const {
    return of_index(index, 4 + Segments + digit);
  }

  /// The period of a fold, or a count of terms.
  [[nodiscard]] STAGEFFT_INLINE long long move_size(int move) const { return of_move(move, 0); }
  [[nodiscard]] STAGEFFT_INLINE long long move_address(int move) const { return of_move(move, 1); }
  [[nodiscard]] STAGEFFT_INLINE long long move_index(int move, int index) const {
    return of_move(move, 2 + index);
  }

 private:
  [[nodiscard]] STAGEFFT_INLINE long long of_index(int index, int which) const {
    return word((index * per_index) + which);
  }
  [[nodiscard]] STAGEFFT_INLINE long long of_move(int move, int which) const {
    return word((Indices * per_index) + (move * per_move) + which);
  }
  [[nodiscard]] STAGEFFT_INLINE long long word(int number) const {
    return Known::values[number] == varies ? words[number] : Known::values[number];
  }
};

}  // namespace stagefft::kernels
