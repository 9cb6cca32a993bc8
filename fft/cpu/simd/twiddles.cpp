#include "fft/cpu/simd/twiddles.hpp"

#include <algorithm>

#include "plans/base/roots.hpp"

namespace stagefft::cpu {

RootTable::RootTable(std::int64_t order, Direction direction) {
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

}  // namespace stagefft::cpu
