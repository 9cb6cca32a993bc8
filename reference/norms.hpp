#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <stdexcept>

namespace stagefft::reference {

/// u·sqrt(log2 N), where u is 2^-24 or 2^-53: the unit in which a good FFT's relative error does
/// not depend on its length. A single point counts as two.
template <class Real>
double error_unit(std::int64_t length) {
  const double roundoff = std::numeric_limits<Real>::epsilon() / 2;
  return roundoff * std::sqrt(std::max(1.0, std::log2(static_cast<double>(length))));
}

/// |actual - expected| / |expected| in the L2 norm, for arrays of std::complex. Infinite, and so
/// above any limit, if either holds a NaN or an infinity.
template <std::ranges::random_access_range Actual, std::ranges::random_access_range Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  if (std::size(actual) != std::size(expected)) {
    throw std::invalid_argument("relative_error needs arrays of one size");
  }
  long double error = 0;
  long double signal = 0;
  for (std::size_t index = 0; index < std::size(expected); ++index) {
    const std::complex<long double> exact = expected[index];
    error += std::norm(std::complex<long double>(actual[index]) - exact);
    signal += std::norm(exact);
  }
  if (!std::isfinite(error)) return std::numeric_limits<double>::infinity();
  return error == 0 ? 0 : static_cast<double>(std::sqrt(error / signal));
}

}  // namespace stagefft::reference
