// Finds a line in global memory from its number.
//
// The number has a digit for each loop over the data that is not along the line: the batch axes,
// and the parts of transformed axes that other passes work on. The line starts at Σ digit·stride.
#pragma once

#include "fft/kernels/divide.cuh"
#include "fft/kernels/location.cuh"
#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

/// Where a line starts, relative to the point whose indices are all zero.
template <int Indices>
struct Line {
  /// In bytes.
  long long in = 0;
  long long out = 0;
  /// Only its affine indices are used.
  Location<Indices> affine{};
  /// If an axis is cut between this pass and others, the low part of the frequency along it.
  int frequency = 0;
  /// False if the line only fills up the tile, or if another tile stores it.
  bool stored = true;

  [[nodiscard]] STAGEFFT_INLINE Location<Indices> start(Side side) const {
    Location<Indices> location = affine;
    location.address = side == Side::in ? in : out;
    return location;
  }

  /// Adds `count` to digit number `which`.
  template <class Arguments, class Number>
  STAGEFFT_INLINE void advance(const Arguments& arguments, int which, Number count) {
    const LineDigit& digit = arguments.digits[which];
    in += static_cast<long long>(count) * digit.in_stride;
    out += static_cast<long long>(count) * digit.out_stride;
    frequency += static_cast<int>(count) * digit.frequency_stride;
    if constexpr (Indices > 0) {
      STAGEFFT_UNROLL
      for (int each = 0; each < Indices; ++each) {
        affine.indices[each] += static_cast<long long>(count) * arguments.per_line(each, which);
      }
    }
  }
};

/// A line's number, split into its digits. Numbers run straight on from one digit into the next, so
/// tiles are full whatever the digits' sizes. `Number` is `unsigned` for up to 2^31 lines.
template <class Number, int Digits>
struct DigitValues {
  STAGEFFT_INLINE DigitValues(Number number, const LineDigit (&digits)[Digits]) {
    STAGEFFT_UNROLL
    for (int each = 0; each < Digits; ++each) {
      const Number higher = each + 1 < Digits ? divide(number, digits[each]) : 0;
      of[each] = number - (higher * static_cast<Number>(digits[each].size));
      number = higher;
    }
  }

  Number of[Digits];
};

/// The line with this number. The compiler drops the members that the caller does not use.
template <int Indices, class Number, int Digits, class Arguments>
STAGEFFT_INLINE Line<Indices> locate(const DigitValues<Number, Digits>& values,
                                     const Arguments& arguments) {
  Line<Indices> line;
  STAGEFFT_UNROLL
  for (int each = 0; each < Digits; ++each) line.advance(arguments, each, values.of[each]);
  return line;
}

/// The *first line*, which has this number, or its *mirror line*, whose frequency on every axis is
/// the negative. A mirror line that is conjugated takes the first line's `frequency`.
///
/// Only first lines have numbers, so the digit `picks_first` runs only from 0 to size/2. At those
/// two ends a pair may come up twice, once in each order, or a line may be its own mirror line.
/// `stored` makes sure that each line is still stored exactly once:
/// - After a fix-up on load, the next pass may go on with an axis of this one. It then takes that
///   digit's values below size/2 from first lines, and the others from mirror lines.
/// - Otherwise the pass may run in place, so one tile must store both lines of a pair. That is the
///   tile in which the first line has the lower digit or, if they are equal, the lower address.
template <int Indices, FixUpTraits Traits, class Number, int Digits, class Arguments>
STAGEFFT_INLINE Line<Indices> locate_in_pair(const DigitValues<Number, Digits>& values,
                                             bool wants_mirror, const Arguments& arguments) {
  constexpr MirrorDigits masks = Traits.mirror_digits;
  constexpr bool next_is_centred = Traits.when == FixUp::on_load && Traits.cut_points > 1;
  Line<Indices> first;
  Line<Indices> mirror;
  bool borrow = false;
  // The mirror line's digit `picks_first` minus the first line's.
  int gap = 0;
  STAGEFFT_UNROLL
  for (int each = 0; each < Digits; ++each) {
    const LineDigit& digit = arguments.digits[each];
    if ((masks.negated >> each & 1) == 0) {
      first.advance(arguments, each, values.of[each]);
      mirror.advance(arguments, each, values.of[each]);
      continue;
    }
    const auto own = static_cast<int>(values.of[each]);
    borrow = borrow && (masks.borrows >> each & 1) != 0;
    const int taken = own + int{borrow};
    borrow = taken != 0;
    const int negated = borrow ? digit.mirror_size - taken : 0;
    first.advance(arguments, each, own);
    mirror.advance(arguments, each, negated);
    if (each != masks.picks_first) continue;
    gap = negated - own;
    first.stored = 2 * own < digit.mirror_size;
    mirror.stored = 2 * negated >= digit.mirror_size;
  }
  if constexpr (!next_is_centred) {
    first.stored = gap > 0 || (gap == 0 && first.out <= mirror.out);
    mirror.stored = gap > 0 || (gap == 0 && first.out < mirror.out);
  }
  if (Traits.mirrors_share_threads()) mirror.frequency = first.frequency;
  return wants_mirror ? mirror : first;
}

}  // namespace stagefft::kernels
