// A port's boundaries cut a run into *pieces*, each of which is evenly spaced in the user's array.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>

#include "fft/cpu/fused/offsets.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// What a boundary makes of a position p. The folded position is sign·p + shift.
struct Folded {
  Folded(const plans::Boundary& boundary, std::int64_t position) {
    const bool wraps = boundary.fold == plans::Fold::wrap;
    const bool above = wraps ? position >= boundary.period : 2 * position > boundary.period;
    if (boundary.fold != plans::Fold::none && (position < 0 || above)) {
      sign = wraps ? 1 : -1;
      shift = boundary.period * (wraps ? int{position < 0} - int{above} : int{above});
    }
    position = (sign * position) + shift;
    outside = int{position >= boundary.count} - int{position < 0};
  }

  bool operator==(const Folded&) const = default;

  std::int64_t sign = 1;
  std::int64_t shift = 0;
  /// -1 before the array, and 1 after it.
  int outside;
};

/// Calls `visit(start, stride, length)` for each piece of a run that lies within the boundaries.
template <class Visit>
void for_each_piece(std::span<const plans::Boundary> boundaries, const Offsets& start,
                    const Offsets& stride, std::int64_t length, const Visit& visit) {
  if (boundaries.empty()) {
    visit(start, stride, length);
    return;
  }
  const plans::Boundary& boundary = boundaries.front();
  const std::int64_t slope = stride.affine_indices[boundary.affine_index];
  const auto position = [&](std::int64_t index) {
    return start.affine_indices[boundary.affine_index] + (index * slope);
  };
  for (std::int64_t begin = 0, end = 0; begin < length; begin = end) {
    const Folded folded(boundary, position(begin));
    const auto is_alike = [&](std::int64_t index) {
      return Folded(boundary, position(index)) == folded;
    };
    end = is_alike(length - 1)
              ? length
              : *std::ranges::partition_point(std::views::iota(begin, length), is_alike);
    if (folded.outside != 0) continue;
    Offsets piece = start;
    piece.advance(stride, begin);
    piece.advance(boundary.step, ((folded.sign - 1) * position(begin)) + folded.shift);
    Offsets along = stride;
    along.advance(boundary.step, (folded.sign - 1) * slope);
    for_each_piece(boundaries.subspan(1), piece, along, end - begin, visit);
  }
}

}  // namespace stagefft::cpu
