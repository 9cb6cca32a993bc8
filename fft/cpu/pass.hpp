#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <stagefft/problem.hpp>

namespace stagefft::cpu {

/// The powers of w = exp(-2 pi i / order), from two tables of about sqrt(order) entries.
class RootTable {
 public:
  explicit RootTable(std::int64_t order);

  /// w^exponent, for an exponent in [0, order).
  [[nodiscard]] std::complex<double> power(std::int64_t exponent) const {
    const auto index = static_cast<std::size_t>(exponent);
    const std::complex<double> base = coarse_[index >> fine_bits_];
    const std::complex<double> step = fine_minus_one_[index & (fine_minus_one_.size() - 1)];
    return {base.real() + ((base.real() * step.real()) - (base.imag() * step.imag())),
            base.imag() + ((base.real() * step.imag()) + (base.imag() * step.real()))};
  }

 private:
  int fine_bits_;
  std::vector<std::complex<double>> coarse_;
  /// Less one, these roots are small, and so are the rounding errors of a product with them.
  std::vector<std::complex<double>> fine_minus_one_;
};

/// What joins the two passes of a four-step transform: output k of line n is multiplied by w^(k n).
/// In a tile n = first_line + lane, so the factor is a scalar times a vector that all tiles share.
template <class Real>
struct Twiddles {
  Twiddles(std::int64_t points, std::int64_t lines, int lanes);

  /// Gives w^(k first_line).
  RootTable roots;
  /// w^(k lane), laid out like a tile.
  std::vector<Real> lane_roots;
};

/// The arithmetic of one trip over the data: an FFT of each line, twiddles if any, and a scale.
template <class Real>
struct Pass {
  Pass(std::int64_t length, Direction sign, double factor);

  std::int64_t points;
  Direction direction;
  Real scale;
  /// Each index below `points` with its bits reversed.
  std::vector<std::int32_t> reversed;
  /// exp(-2 pi i k / points), as far as a radix-4 butterfly reaches: k < 3/4 points.
  std::vector<std::complex<Real>> roots;
  std::optional<Twiddles<Real>> twiddles;
};

}  // namespace stagefft::cpu
