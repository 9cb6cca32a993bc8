#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <vector>

#include <stagefft/problem.hpp>

#include "fft/cpu/base/alignment.hpp"
#include "plans/base/powers.hpp"
#include "plans/base/roots.hpp"

namespace stagefft::cpu {

/// Which line of a strip a lane holds. The lines are not in order, since this order takes the
/// cheapest shuffles from interleaved real and imaginary parts. Each 128 bits of the vector hold
/// some lines from the first half of the strip, and then as many from the second. With 8 floats,
/// the lanes hold lines 0 1 4 5 2 3 6 7.
template <class Real>
constexpr int line_in_lane(int lane, int lanes) {
  constexpr int run = 8 / sizeof(Real);
  return (lane / run % 2 * (lanes / 2)) + (lane / (2 * run) * run) + (lane % run);
}

/// The powers of w = exp(∓2πi/order), where the sign is minus for a forward transform. They come
/// from two tables of about sqrt(order) entries, as w^(coarse + fine) = w^coarse + w^coarse·(w^fine
/// - 1).
class RootTable {
 public:
  RootTable(std::int64_t order, Direction direction) {
    const auto directed = [&](std::complex<long double> root) {
      return direction == Direction::forward ? root : std::conj(root);
    };
    // The coarse table has at least 2^8 entries, or all of them, so that the roots of a short
    // transform are rounded only once.
    const int bits = plans::ceil_log2(order);
    fine_bits_ = std::clamp(bits - 8, 0, bits / 2);
    const std::int64_t fine_size = plans::two_to(fine_bits_);
    for (std::int64_t exponent = 0; exponent < order; exponent += fine_size) {
      coarse_.emplace_back(directed(plans::unit_root(exponent, order)));
    }
    for (std::int64_t exponent = 0; exponent < fine_size; ++exponent) {
      fine_minus_one_.emplace_back(directed(plans::unit_root_minus_one(exponent, order)));
    }
  }

  /// w^exponent, for an exponent in [0, order).
  [[nodiscard]] std::complex<double> power(std::int64_t exponent) const {
    const std::complex<double> coarse = coarse_[exponent >> fine_bits_];
    const std::complex<double> fine = fine_minus_one_[exponent & (fine_minus_one_.size() - 1)];
    return {coarse.real() + ((coarse.real() * fine.real()) - (coarse.imag() * fine.imag())),
            coarse.imag() + ((coarse.real() * fine.imag()) + (coarse.imag() * fine.real()))};
  }

 private:
  int fine_bits_;
  std::vector<std::complex<double>> coarse_;
  /// These differences are small, and so are the rounding errors of a product with them.
  std::vector<std::complex<double>> fine_minus_one_;
};

/// A twiddle factor for each point of each line, laid out for vectors that run across the lines. To
/// save memory, only the first `table_lines` lines have a table. For `first` a multiple of that,
///
///   factor(point, first + line) = factor(point, line) · ratio(point, first)
template <class Real>
class Twiddles {
 public:
  struct Strip {
    /// The table's entries: for each point, a vector of real parts and then one of imaginary parts.
    const Real* table;
    /// The ratio for each point. It is 1 if the strip lies within the table.
    const std::complex<Real>* ratios;
  };

  /// `factor(point, line)` and `ratio(point, line)` are as above. All counts are powers of two, and
  /// lanes <= table_lines <= lines.
  template <class Factor, class Ratio>
  Twiddles(std::int64_t points, std::int64_t lines, std::int64_t table_lines, int lanes,
           Factor factor, Ratio ratio)
      : points_(points),
        strip_reals_(2 * points * lanes),
        table_bits_(plans::ceil_log2(table_lines / lanes)),
        table_(round_to_cache_lines<Real>(points * table_lines) * 2 * sizeof(Real) /
               cache_line_bytes) {
    Real* entry = table_.front().data();
    for (std::int64_t first = 0; first < table_lines; first += lanes) {
      for (std::int64_t point = 0; point < points; ++point, entry += 2 * lanes) {
        for (int lane = 0; lane < lanes; ++lane) {
          const std::complex<Real> value(factor(point, first + line_in_lane<Real>(lane, lanes)));
          entry[lane] = value.real();
          entry[lanes + lane] = value.imag();
        }
      }
    }
    ratios_.reserve(points * (lines / table_lines));
    for (std::int64_t first = 0; first < lines; first += table_lines) {
      for (std::int64_t point = 0; point < points; ++point)
        ratios_.emplace_back(ratio(point, first));
    }
  }

  [[nodiscard]] Strip of(std::int64_t strip) const {
    const std::int64_t repeat = strip >> table_bits_;
    return {table_.front().data() + ((strip - (repeat << table_bits_)) * strip_reals_),
            ratios_.data() + (repeat * points_)};
  }
  /// Whether the table covers every line, so that the ratios are not needed.
  [[nodiscard]] bool all_in_table() const { return std::ssize(ratios_) == points_; }

 private:
  struct alignas(cache_line_bytes) CacheLine : std::array<Real, cache_line_bytes / sizeof(Real)> {};

  std::int64_t points_;
  std::int64_t strip_reals_;
  /// The table has 2^table_bits_ strips.
  int table_bits_;
  std::vector<CacheLine> table_;
  std::vector<std::complex<Real>> ratios_;
};

}  // namespace stagefft::cpu
