#pragma once

#include <bit>
#include <cstdint>

namespace stagefft::plans {

constexpr std::int64_t two_to(int bits) { return std::int64_t{1} << bits; }

// These take positive values.

constexpr int ceil_log2(std::int64_t value) {
  return 64 - std::countl_zero(static_cast<std::uint64_t>(value - 1));
}
constexpr int floor_log2(std::int64_t value) { return ceil_log2(value + 1) - 1; }
constexpr int trailing_zeros(std::int64_t value) {
  return std::countr_zero(static_cast<std::uint64_t>(value));
}
constexpr bool is_power_of_two(std::int64_t value) { return (value & (value - 1)) == 0; }

/// From 0 to divisor - 1, even for a negative value.
constexpr std::int64_t modulo(std::int64_t value, std::int64_t divisor) {
  return (value % divisor) + (value % divisor < 0 ? divisor : 0);
}

/// Likewise.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return (value - modulo(value, divisor)) / divisor;
}

constexpr std::int64_t ceil_divide(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace stagefft::plans
