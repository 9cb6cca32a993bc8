// Where a pass finds its points. Its own digits run along a *line*, and all the other digits number
// the lines. A tile takes lines with consecutive numbers, so their order decides which of them
// share a tile, and whether its accesses coalesce. Strides are in bytes.
#pragma once

#include <optional>
#include <vector>

#include "plans/passes/digits.hpp"

namespace stagefft::plans {

/// The bits of a line's number that move less far in memory than going along the line does. A
/// warp's lanes should follow those. Contiguous rows have none; the columns of a wide matrix have
/// many.
struct FastLines {
  /// They are the bits [first, first + count).
  int first = 0;
  int count = 0;
  /// How many points along the line are faster still, in segments too short to fill a cache line.
  std::int64_t after = 1;
};

/// How one digit of a line's number changes in the mirror line, whose frequency on each axis is the
/// negative. fft/kernels/lines.cuh does the arithmetic.
struct MirrorDigit {
  /// The digit is negated modulo this. It is 1 on a batch axis, where nothing changes.
  std::int64_t size = 1;
  /// The digit before this one is the next lower one of the same frequency, so negation borrows.
  bool borrows = false;
  /// Of a line and its mirror line, the one in which this digit is lower comes first. Only that one
  /// gets a number, so this digit runs over about half of its range. One digit has this duty.
  bool picks_first = false;
};

struct Addressing {
  /// Along a line. It has one *segment* for each axis that the pass works on.
  std::vector<Axis> segments{};
  /// The digits of a line's number, lowest first. Never empty.
  std::vector<Axis> lines{};
  /// One for each of `lines` if the pass has mirror lines, and otherwise none.
  std::vector<MirrorDigit> mirror_digits{};
  /// Of a sum, if this pass adds them up.
  std::optional<Axis> terms{};
  Format in{};
  Format out{};
  /// The product of the digits of the first segment's axis that earlier passes have transformed.
  std::int64_t earlier_points = 1;
  /// The same for the last segment's axis and later passes. Only a fix-up on load needs that, and
  /// it is 1 otherwise.
  std::int64_t later_points = 1;
  FastLines load{};
  FastLines store{};

  /// The first stage of each segment, and then the number of stages.
  [[nodiscard]] std::vector<int> segment_starts() const;
  /// How many points of a line are neighbours on one side, if the digits of some stages stay fixed.
  /// The stages before those have radices that multiply to `begin`, and with them to `end`. `order`
  /// says whether the digits stand for input indices or for frequencies.
  [[nodiscard]] std::int64_t run_without(std::int64_t begin, std::int64_t end, Side side,
                                         Side order) const;
  /// If an axis is cut between passes, a line's number gives the frequency along it modulo this.
  [[nodiscard]] std::int64_t cut_points() const { return earlier_points * later_points; }
};

/// For pass number `pass` of all that run, which loads one array and stores another. `digits` are
/// as that pass sees them.
Addressing make_addressing(const GpuProblem& problem, Digits digits, int pass, bool last,
                           const Role& role, Array source, Array target);

}  // namespace stagefft::plans
