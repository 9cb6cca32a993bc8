// Roots of unity, for the tables of both back ends. They are computed in long double, so that an
// entry of either precision is rounded only once.
#pragma once

#include <complex>
#include <cstdint>
#include <stagefft/problem.hpp>
#include <vector>

namespace stagefft::plans {

/// exp(-2πi·exponent/order), for 0 <= exponent < order. It is exact at 1, -i, -1 and i.
std::complex<long double> unit_root(std::int64_t exponent, std::int64_t order);

/// The same less 1, with no cancellation when the root is close to 1.
std::complex<long double> unit_root_minus_one(std::int64_t exponent, std::int64_t order);

/// Many powers of w = exp(∓2πi/order), where the sign is minus for a forward transform. They come
/// from two tables of about sqrt(order) entries, as
///
///   w^(coarse + fine) = w^coarse + w^coarse·(w^fine - 1).
class RootPowers {
 public:
  RootPowers(std::int64_t order, Direction direction);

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

}  // namespace stagefft::plans
