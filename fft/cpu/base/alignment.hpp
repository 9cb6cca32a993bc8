// How data lies in vectors and tiles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// A cache line, and the widest vector.
inline constexpr std::size_t tile_alignment = 64;

/// Rounds a count of complex numbers up to a multiple of `tile_alignment` bytes.
template <class Real>
std::int64_t aligned(std::int64_t elements) {
  constexpr std::int64_t unit = tile_alignment / (2 * sizeof(Real));
  return plans::ceil_divide(elements, unit) * unit;
}

/// Which line of a strip a lane holds. Each 128 bits have some of the first half of the lines, and
/// then the same of the second, since that takes the cheapest shuffles from interleaved parts.
template <class Real>
constexpr int line_in_lane(int lane, int lanes) {
  constexpr int run = 8 / sizeof(Real);
  return (lane / run % 2 * (lanes / 2)) + (lane / (2 * run) * run) + (lane % run);
}

}  // namespace stagefft::cpu
