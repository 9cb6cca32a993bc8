#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <vector>

#include <stagefft/problem.hpp>

#include "fft/cpu/base/alignment.hpp"
#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// The powers of w = exp(∓2 pi i / order), from two tables of about sqrt(order) entries.
class RootTable {
 public:
  RootTable(std::int64_t order, Direction direction);

  /// w^exponent, for an exponent in [0, order).
  [[nodiscard]] std::complex<double> power(std::int64_t exponent) const {
    const std::complex<double> base = coarse_[exponent >> fine_bits_];
    const std::complex<double> step = fine_minus_one_[exponent & (fine_minus_one_.size() - 1)];
    return {base.real() + ((base.real() * step.real()) - (base.imag() * step.imag())),
            base.imag() + ((base.real() * step.imag()) + (base.imag() * step.real()))};
  }

 private:
  int fine_bits_;
  std::vector<std::complex<double>> coarse_;
  /// Less one, these roots are small, and so are the rounding errors of a product with them.
  std::vector<std::complex<double>> fine_minus_one_;
};

/// A factor for each point of each line, for vectors that run across the lines. The first lines
/// have a table. Each further run of as many has those factors times one number for each point.
template <class Real>
class Twiddles {
 public:
  struct Strip {
    /// For each point, a vector of real parts and one of imaginary parts.
    const Real* near;
    /// For each point. They are 1 among the first lines.
    const std::complex<Real>* far;
  };

  /// `near(point, line)` gives a factor, and `far(point, line)` its ratio to that of line 0. All
  /// counts are powers of two, and lanes <= near_lines <= lines.
  template <class Near, class Far>
  Twiddles(std::int64_t points, std::int64_t lines, std::int64_t near_lines, int lanes, Near near,
           Far far)
      : points_(points),
        strip_reals_(2 * points * lanes),
        near_bits_(plans::ceil_log2(near_lines / lanes)),
        near_(aligned<Real>(points * near_lines) * 2 * sizeof(Real) / tile_alignment) {
    Real* row = near_.front().data();
    for (std::int64_t first = 0; first < near_lines; first += lanes) {
      for (std::int64_t point = 0; point < points; ++point, row += 2 * lanes) {
        for (int lane = 0; lane < lanes; ++lane) {
          const std::complex<Real> factor(near(point, first + line_in_lane<Real>(lane, lanes)));
          row[lane] = factor.real();
          row[lanes + lane] = factor.imag();
        }
      }
    }
    far_.reserve(points * (lines / near_lines));
    for (std::int64_t first = 0; first < lines; first += near_lines) {
      for (std::int64_t point = 0; point < points; ++point) far_.emplace_back(far(point, first));
    }
  }

  [[nodiscard]] Strip of(std::int64_t strip) const {
    const std::int64_t run = strip >> near_bits_;
    return {near_.front().data() + ((strip - (run << near_bits_)) * strip_reals_),
            far_.data() + (run * points_)};
  }
  /// Whether every line is among the first.
  [[nodiscard]] bool all_near() const { return std::ssize(far_) == points_; }

 private:
  struct alignas(tile_alignment) CacheLine : std::array<Real, tile_alignment / sizeof(Real)> {};

  std::int64_t points_;
  std::int64_t strip_reals_;
  int near_bits_;
  std::vector<CacheLine> near_;
  std::vector<std::complex<Real>> far_;
};

}  // namespace stagefft::cpu
