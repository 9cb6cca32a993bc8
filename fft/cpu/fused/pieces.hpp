// A port's boundaries cut a patch into *pieces*, each of which is evenly spaced in the user's
// array.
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

/// Calls `visit(piece)` for each piece that lies within the boundaries. Pieces with the same
/// columns come in the order of their rows.
template <class Visit>
void for_each_piece(std::span<const plans::Boundary> boundaries, const Patches& whole,
                    const Visit& visit) {
  if (boundaries.empty()) {
    visit(whole);
    return;
  }
  const plans::Boundary& boundary = boundaries.front();
  const Patch<const void> positions = whole.of(nullptr, {}, boundary.affine_index);
  const auto folded_at = [&](std::int64_t row, std::int64_t index) {
    return Folded(boundary, positions.offset_of(row, index));
  };
  // The first from `begin` on that is not alike, given that those which are come first.
  const auto end_of = [](std::int64_t begin, std::int64_t end, const auto& is_alike) {
    return is_alike(end - 1)
               ? end
               : *std::ranges::partition_point(std::views::iota(begin, end), is_alike);
  };
  const auto visit_piece = [&](std::int64_t row, std::int64_t index, PatchSize size) {
    const Folded folded = folded_at(row, index);
    if (folded.outside != 0) return;
    Offsets first = whole.first;
    first.advance(whole.down, row);
    first.advance(whole.along, index);
    first.advance(boundary.step,
                  ((folded.sign - 1) * positions.offset_of(row, index)) + folded.shift);
    Offsets along = whole.along;
    along.advance(boundary.step, (folded.sign - 1) * positions.stride);
    Offsets down = whole.down;
    down.advance(boundary.step, (folded.sign - 1) * positions.row_stride);
    for_each_piece(boundaries.subspan(1), {size, first, along, down}, visit);
  };

  const auto [length, rows] = whole.size;
  for (std::int64_t row = 0, end_row = 0; row < rows; row = end_row) {
    // Rows go together if they have the same positions, or if they all fold alike from end to end.
    const auto is_uncut = [&, first = folded_at(row, 0), last = length - 1](std::int64_t each) {
      return folded_at(each, 0) == first && folded_at(each, last) == first;
    };
    end_row = row + 1;
    if (positions.row_stride == 0) {
      end_row = rows;
    } else if (is_uncut(row)) {
      end_row = end_of(row, rows, is_uncut);
    }
    for (std::int64_t index = 0, end = 0; index < length; index = end) {
      end = end_of(index, length, [&, first = folded_at(row, index)](std::int64_t each) {
        return folded_at(row, each) == first;
      });
      visit_piece(row, index, {end - index, end_row - row});
    }
  }
}

}  // namespace stagefft::cpu
