#pragma once

#include <cstdint>

#include "plans/base/powers.hpp"

namespace stagefft::cpu {

/// A cache line, which is also the size of the widest vector. Tiles and other scratch memory are
/// aligned to it.
inline constexpr int cache_line_bytes = 64;

/// Rounds a count of complex numbers up, so that they fill whole cache lines.
template <class Real>
std::int64_t aligned_count(std::int64_t elements) {
  constexpr std::int64_t unit = cache_line_bytes / (2 * sizeof(Real));
  return plans::ceil_divide(elements, unit) * unit;
}

}  // namespace stagefft::cpu
