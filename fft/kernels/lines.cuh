// Finds a line in global memory from its number.
#pragma once

#include "fft/kernels/divide.cuh"
#include "fft/kernels/place.cuh"
#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

template <int Tracks>
struct Line {
  /// In bytes.
  long long in = 0;
  long long out = 0;
  /// Its address is unused.
  Place<Tracks> others{};
  /// The low part of the frequency, on the axis that the pass shares with others.
  int frequency = 0;
  /// Otherwise the line is only a filler, or another tile's to store.
  bool stored = true;

  [[nodiscard]] STAGEFFT_INLINE Place<Tracks> on(Side side) const {
    Place<Tracks> place = others;
    place.address = side == Side::in ? in : out;
    return place;
  }

  template <class Arguments, class Number>
  STAGEFFT_INLINE void move(const Arguments& arguments, int digit, Number steps) {
    const LineAxis& axis = arguments.axes[digit];
    in += static_cast<long long>(steps) * axis.in_stride;
    out += static_cast<long long>(steps) * axis.out_stride;
    frequency += static_cast<int>(steps) * axis.frequency_stride;
    if constexpr (Tracks > 0) {
      STAGEFFT_UNROLL
      for (int each = 0; each < Tracks; ++each) {
        others.tracks[each] += static_cast<long long>(steps) * arguments.tracks[each].lines[digit];
      }
    }
  }
};

/// A line's number, as one digit for each axis. Lines are numbered straight through all of them, so
/// a tile is full whatever their sizes. `Number` is `unsigned` for up to 2^31 lines.
template <class Number, int Rank>
struct Digits {
  STAGEFFT_INLINE Digits(Number number, const LineAxis (&axes)[Rank]) {
    STAGEFFT_UNROLL
    for (int each = 0; each < Rank; ++each) {
      const Number higher = each + 1 < Rank ? divide(number, axes[each]) : 0;
      along[each] = number - (higher * static_cast<Number>(axes[each].size));
      number = higher;
    }
  }

  Number along[Rank];
};

/// The compiler drops the fields that go unused.
template <int Tracks, class Number, int Rank, class Arguments>
STAGEFFT_INLINE Line<Tracks> locate(const Digits<Number, Rank>& digits,
                                    const Arguments& arguments) {
  Line<Tracks> line;
  STAGEFFT_UNROLL
  for (int each = 0; each < Rank; ++each) line.move(arguments, each, digits.along[each]);
  return line;
}

/// One of a pair of twins: the line with this number, or its mirror image, whose frequency on every
/// axis is the negative. A conjugated twin takes the first line's `frequency`.
///
/// One digit picks which is first, and so runs only to half its range and one more. At both ends
/// some pairs come up twice, or a line is its own twin, and each line must still be stored once:
/// - If the next pass continues a folded axis, it takes the lower half of that digit from first
///   lines and the upper half from twins.
/// - Otherwise the pass may run in place, so a pair is stored whole, when its lower line is first.
template <int Tracks, FixUpTraits Traits, class Number, int Rank, class Arguments>
STAGEFFT_INLINE Line<Tracks> locate_twin(const Digits<Number, Rank>& digits, bool twin,
                                         const Arguments& arguments) {
  constexpr Mirrors roles = Traits.mirrors;
  constexpr bool centres = Traits.place == FixUp::on_load && Traits.cut_stages > 0;
  Line<Tracks> first;
  Line<Tracks> second;
  bool borrow = false;
  int lead = 0;
  STAGEFFT_UNROLL
  for (int each = 0; each < Rank; ++each) {
    const LineAxis& axis = arguments.axes[each];
    if ((roles.digits >> each & 1) == 0) {
      first.move(arguments, each, digits.along[each]);
      second.move(arguments, each, digits.along[each]);
      continue;
    }
    // Padding repeats the last line, which costs no traffic.
    const auto wanted = static_cast<int>(digits.along[each]);
    const int own =
        each == roles.picks_first ? smaller(wanted, (axis.mirror_mask / 2) + 1) : wanted;
    borrow = borrow && (roles.borrows >> each & 1) != 0;
    const int mirrored = (-own - int{borrow}) & axis.mirror_mask;
    borrow = borrow || own != 0;
    first.move(arguments, each, own);
    second.move(arguments, each, mirrored);
    if (each != roles.picks_first) continue;
    lead = own == wanted ? mirrored - own : -1;
    first.stored = 2 * own < axis.mirror_mask;
    second.stored = 2 * mirrored > axis.mirror_mask && own == wanted;
  }
  if constexpr (!centres) {
    first.stored = lead > 0 || (lead == 0 && first.out <= second.out);
    second.stored = lead > 0 || (lead == 0 && first.out < second.out);
  }
  if (Traits.conjugates_twins()) second.frequency = first.frequency;
  return twin ? second : first;
}

}  // namespace stagefft::kernels
