// Roots of unity, for the tables of both back ends. They are computed in long double, so that an
// entry of either precision is rounded only once.
#pragma once

#include <complex>
#include <cstdint>

namespace stagefft::plans {

/// exp(-2πi·exponent/order), for 0 <= exponent < order. It is exact at 1, -i, -1 and i.
std::complex<long double> unit_root(std::int64_t exponent, std::int64_t order);

/// The same less 1, with no cancellation when the root is close to 1.
std::complex<long double> unit_root_minus_one(std::int64_t exponent, std::int64_t order);

}  // namespace stagefft::plans
