#include "plans/base/roots.hpp"

#include <algorithm>
#include <numbers>

#include "plans/base/powers.hpp"

namespace stagefft::plans {

std::complex<long double> unit_root(std::int64_t exponent, std::int64_t order) {
  // Take out the nearest whole number of quarter turns in integers. That leaves an angle of at most
  // π/4, for which the C library is also ten times as fast.
  const std::int64_t quarters = ((4 * exponent) + (order / 2)) / order;
  const long double rest = static_cast<long double>((4 * exponent) - (quarters * order)) /
                           static_cast<long double>(order);
  std::complex<long double> root = std::polar(1.0L, -rest * std::numbers::pi_v<long double> / 2);
  for (std::int64_t turn = 0; turn < quarters % 4; ++turn) root = {root.imag(), -root.real()};
  return root;
}

// With h = exp(-iθ/2), exp(-iθ) - 1 = h·(h - conj h) = 2i·Im(h)·h.
std::complex<long double> unit_root_minus_one(std::int64_t exponent, std::int64_t order) {
  const std::complex<long double> half = unit_root(exponent, 2 * order);
  return {-2 * half.imag() * half.imag(), 2 * half.imag() * half.real()};
}

RootPowers::RootPowers(std::int64_t order, Direction direction) {
  const auto directed = [&](std::complex<long double> root) {
    return direction == Direction::forward ? root : std::conj(root);
  };
  // The coarse table has at least 2^8 entries, or all of them, so that the roots of a short
  // transform are rounded only once.
  const int bits = ceil_log2(order);
  fine_bits_ = std::clamp(bits - 8, 0, bits / 2);
  const std::int64_t fine_size = two_to(fine_bits_);
  for (std::int64_t exponent = 0; exponent < order; exponent += fine_size) {
    coarse_.emplace_back(directed(unit_root(exponent, order)));
  }
  for (std::int64_t exponent = 0; exponent < fine_size; ++exponent) {
    fine_minus_one_.emplace_back(directed(unit_root_minus_one(exponent, order)));
  }
}

}  // namespace stagefft::plans
