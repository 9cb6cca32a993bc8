// Conversions between element types that need no particular instruction set.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "fft/cpu/simd/patch.hpp"

namespace stagefft::cpu {

/// Rounds towards zero, and sets the lowest bit if the result is inexact. Rounding that result to
/// fp16 or bf16 gives the same as rounding `value` directly, which two roundings to nearest would
/// not.
inline float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  auto bits = std::bit_cast<std::uint32_t>(nearest);
  if (std::abs(nearest) > std::abs(value)) --bits;
  return std::bit_cast<float>(nearest == value ? bits : bits | 1);
}

/// Rounds once, to the nearest. Integers saturate, and get 0 for a NaN.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    const From kept = std::clamp(value, From{Limits::min()}, From{Limits::max()});
    return std::isnan(value) ? 0 : static_cast<To>(std::nearbyint(kept));
  } else if constexpr (std::is_arithmetic_v<To> && std::is_arithmetic_v<From>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_same_v<From, double>) {
    return To(round_to_odd(value));
  } else {
    return To(static_cast<float>(value));
  }
}

template <bool Adds, class To, class From>
void write_part(To& part, From value) {
  if constexpr (Adds) {
    part += convert<To>(value);
  } else {
    part = convert<To>(value);
  }
}

template <class Part, class Memory>
Part* row_of(const Patch<Memory>& patch, std::int64_t row) {
  return static_cast<Part*>(patch.array) + (patch.parts() * patch.offset_of(row, 0));
}

/// Stores each element of the source to the target or, if it `Adds`, adds it. The source is complex
/// only if the target is.
template <class From, class To, bool Adds>
[[gnu::noinline]] void convert_strided(PatchSize size, Patch<const void> source,
                                       Patch<void> target) {
  const auto for_each_element = [&](auto visit) {
    for (std::int64_t row = 0; row < size.rows; ++row) {
      const From* const from = row_of<const From>(source, row);
      To* const to = row_of<To>(target, row);
      for (std::int64_t at = 0; at < size.length; ++at)
        visit(from + (at * source.parts() * source.stride),
              to + (at * target.parts() * target.stride));
    }
  };
  const auto write_both = [](To* to, From real, auto imag) {
    write_part<Adds>(to[0], real);
    write_part<Adds>(to[1], imag);
  };
  if (source.type.complex) {
    for_each_element([&](const From* from, To* to) { write_both(to, from[0], from[1]); });
  } else if (target.type.complex) {
    for_each_element([&](const From* from, To* to) { write_both(to, from[0], 0.0F); });
  } else {
    for_each_element([](const From* from, To* to) { write_part<Adds>(to[0], from[0]); });
  }
}

}  // namespace stagefft::cpu
