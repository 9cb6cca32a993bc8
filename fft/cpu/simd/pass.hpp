#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <stagefft/problem.hpp>

#include "fft/cpu/simd/twiddles.hpp"

namespace stagefft::cpu {

/// The radices whose butterflies are written out. Only a first step may have radix 2, and radix 32
/// only a step that is a whole pass.
inline constexpr std::array unrolled_radices = {2,  3,  4,  5,  6,  7,  8,  9,
                                                10, 11, 12, 13, 15, 16, 20, 32};
constexpr bool is_unrolled(int radix) { return std::ranges::count(unrolled_radices, radix) > 0; }
/// The other primes up to this have a butterfly that loops.
inline constexpr int max_radix = 61;

/// The radix of each step of a line, first to last. The steps are as few and as even as they can
/// be. For example, 512 points take 8, 8 and 8.
std::vector<int> radices_for(std::int64_t points);

/// The product of the radices.
std::int64_t points_of(const std::vector<int>& radices);

/// One step of a decimation in time. It makes `subtransforms` transforms of span·radix points, each
/// from `radix` neighbouring transforms of `span` points.
template <class Real>
struct Step {
  int radix;
  std::int64_t span;
  std::int64_t subtransforms;
  /// The twiddles: radix - 1 for each of the `span` frequencies, since the first input needs none.
  std::vector<std::complex<Real>> roots{};
  /// For a butterfly that loops: W(radix)^(j·k) for j and k from 1 to radix / 2. They are indexed
  /// [(k - 1) / 3][j - 1][(k - 1) % 3].
  std::vector<std::complex<Real>> butterfly_roots{};
};

/// The arithmetic of one trip over the data: an FFT of each line, and then twiddles or a scale.
template <class Real>
struct Pass {
  Pass(const std::vector<int>& radices, Direction sign, double factor, bool is_real = false);
  /// The real fix-up of a line that FourStep transforms, as a trip of its own with no steps. The
  /// lanes run along the line. Its `twiddles` are the roots for k = 1 to points / 2, each of which
  /// counts as a line of one point. The source may be the target. Only a forward one has a scale.
  static Pass line_fix_up(std::int64_t complex_points, Direction sign, double factor, int lanes);

  /// The length of a line as the user counts it, which is in reals if the line is real.
  [[nodiscard]] std::int64_t length() const { return real ? 2 * points : points; }
  [[nodiscard]] bool is_line_fix_up() const { return real && twiddles; }
  /// How many points of a line are stored. The tile has room for as many.
  [[nodiscard]] std::int64_t results() const {
    return points + int{real && direction == Direction::forward};
  }

  std::int64_t points;
  Direction direction;
  Real scale;
  /// Whether a line is 2·points reals on one side, taken in pairs as complex numbers, and points +
  /// 1 frequencies on the other. A forward pass starts from the reals, and an inverse one ends with
  /// them.
  bool real;
  std::vector<Step<Real>> steps{};
  /// For each input point, its position in the tile. That is its index with the digits reversed.
  std::vector<std::int32_t> digit_reversed{0};
  /// In a real pass, the roots for the real fix-up of the points k = 0 to points / 2.
  std::vector<std::complex<Real>> fix_up_roots{};
  // The first of two passes multiplies its results by one of these, and has no scale. With
  // `twiddles` each lane has factors of its own, and with `column_roots` the whole panel has the
  // same.
  std::unique_ptr<const Twiddles<Real>> twiddles{};
  std::optional<plans::RootPowers> column_roots{};
};

}  // namespace stagefft::cpu
