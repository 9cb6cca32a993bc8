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

/// A twiddle factor for each point of each line, laid out for vectors that run across the lines. To
/// save memory, only the first `table_lines` lines have a table. For `first` a multiple of that,
///
///   factor(point, first + line) = factor(point, line) · ratio(point, first)
///
/// If the lines do not fill whole strips, the last strip is the last `lanes` lines. So it overlaps
/// the one before. If there are fewer lines than lanes, the other lanes repeat the last line.
template <class Real>
class Twiddles {
 public:
  struct Strip {
    /// The table's entries: for each point, a vector of real parts and then one of imaginary parts.
    const Real* table;
    /// The ratio for each point. It is 1 if the strip lies within the table.
    const std::complex<Real>* ratios;
  };

  /// `factor(point, line)` and `ratio(point, line)` are as above. `table_lines` is either
  /// `lines`, or a smaller power of two that is at least `lanes`.
  template <class Factor, class Ratio>
  Twiddles(std::int64_t points, std::int64_t lines, std::int64_t table_lines, int lanes,
           Factor factor, Ratio ratio)
      : points_(points),
        strip_reals_(2 * points * lanes),
        table_bits_(plans::ceil_log2(plans::ceil_divide(table_lines, lanes))),
        table_(plans::ceil_divide(
            plans::ceil_divide(table_lines, lanes) * strip_reals_ * std::int64_t{sizeof(Real)},
            cache_line_bytes)) {
    Real* entry = table_.front().data();
    for (std::int64_t first = 0; first < table_lines; first += lanes) {
      const std::int64_t line = std::max<std::int64_t>(std::min(first, lines - lanes), 0);
      for (std::int64_t point = 0; point < points; ++point, entry += 2 * lanes) {
        for (int lane = 0; lane < lanes; ++lane) {
          const std::complex<Real> value(
              factor(point, std::min(line + line_in_lane<Real>(lane, lanes), lines - 1)));
          entry[lane] = value.real();
          entry[lanes + lane] = value.imag();
        }
      }
    }
    const auto add_ratios = [&](std::int64_t first) {
      for (std::int64_t point = 0; point < points; ++point)
        ratios_.emplace_back(ratio(point, first));
    };
    ratios_.reserve(points * (2 + (lines / table_lines)));
    for (std::int64_t first = 0; first < lines; first += table_lines) add_ratios(first);
    if (table_lines == lines || lines % lanes == 0) return;
    overlapping_strip_ = lines / lanes;
    add_ratios(lines - lanes);
  }

  [[nodiscard]] Strip of(std::int64_t strip) const {
    if (strip == overlapping_strip_) return {table_.front().data(), &ratios_.end()[-points_]};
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
  /// The table has up to 2^table_bits_ strips.
  int table_bits_;
  /// If the table does not cover it, it has the last ratios to itself.
  std::int64_t overlapping_strip_ = -1;
  std::vector<CacheLine> table_;
  std::vector<std::complex<Real>> ratios_;
};

}  // namespace stagefft::cpu
