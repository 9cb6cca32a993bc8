#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <stagefft/problem.hpp>

#include "fft/cpu/simd/twiddles.hpp"

namespace stagefft::cpu {

/// The radix of each step of a line, first to last: as few as can be, of at most 16.
std::vector<int> radices_for(std::int64_t points);

/// In each of `blocks` blocks, joins `radix` neighbouring transforms of `span` points into one.
template <class Real>
struct Step {
  int radix;
  std::int64_t span;
  std::int64_t blocks;
  /// For each of the span's frequencies, a twiddle for each input but the first.
  std::vector<std::complex<Real>> roots{};
};

enum class Form : std::uint8_t {
  complex,
  row,  ///< complex too. Up to 32 points are one step, which can do without a tile.
  real,
};

/// The arithmetic of one trip over the data: an FFT of each line, and then twiddles or a scale.
template <class Real>
struct Pass {
  Pass(std::int64_t complex_points, Direction sign, double factor, Form line_form = Form::complex);

  /// Of the transform that each line undergoes.
  [[nodiscard]] std::int64_t length() const { return real ? 2 * points : points; }
  /// The points that are stored, and that the tile holds.
  [[nodiscard]] std::int64_t results() const {
    return points + int{real && direction == Direction::forward};
  }

  std::int64_t points;
  Direction direction;
  Real scale;
  /// A line is 2·points reals, taken in pairs, on one side, and points + 1 frequencies on the
  /// other. A forward pass starts from the reals, and an inverse one ends with them.
  bool real;
  std::vector<Step<Real>> steps{};
  /// Where in the tile each point starts: at its index with the digits reversed.
  std::vector<std::int32_t> places{0};
  /// If it is real, what fold-inl.hpp multiplies by, for k <= points / 2.
  std::vector<std::complex<Real>> fold_roots{};
  // The first of two passes has one of these, and no scale.
  std::unique_ptr<const Twiddles<Real>> twiddles{};
  std::optional<RootTable> column_roots{};
};

/// The fold of a line that is too long for a real Pass.
template <class Real>
struct LineFold {
  LineFold(std::int64_t complex_points, Direction sign, int lanes);

  std::int64_t points;
  Direction direction;
  /// Of one point, whose lines are k = 1 to points / 2.
  Twiddles<Real> roots;
};

}  // namespace stagefft::cpu
