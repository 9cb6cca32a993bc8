// The number formats from their definitions, with none of the library's tricks on bits.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include <stagefft/elements.hpp>

namespace stagefft::reference {

/// A 16-bit format in the style of IEEE 754: a sign, a biased exponent and a fraction.
struct NarrowFormat {
  int fraction_bits;

  [[nodiscard]] int exponents() const { return 1 << (15 - fraction_bits); }
  [[nodiscard]] int bias() const { return (exponents() / 2) - 1; }
  /// The least power of two that is too large.
  [[nodiscard]] double overflow() const { return std::ldexp(1.0, bias() + 1); }

  /// Subnormal numbers share the lowest normal exponent.
  [[nodiscard]] int exponent_of(double value) const {
    return value == 0 ? 1 - bias() : std::max(std::ilogb(value), 1 - bias());
  }
  /// From a finite value to the next one away from zero.
  [[nodiscard]] double spacing(double value) const {
    return std::ldexp(1.0, exponent_of(value) - fraction_bits);
  }

  [[nodiscard]] double value_of(std::uint16_t bits) const {
    const int one = 1 << fraction_bits;
    const int fraction = bits % one;
    const int exponent = bits / one % exponents();
    double magnitude = std::ldexp(exponent == 0 ? fraction : one + fraction,
                                  std::max(exponent, 1) - bias() - fraction_bits);
    if (exponent == exponents() - 1) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >= 0x8000 ? -magnitude : magnitude;
  }

  /// The nearest, with ties to even.
  [[nodiscard]] std::uint16_t bits_of(double value) const {
    if (std::isnan(value)) return 0x7fff;
    const double magnitude = std::min(std::abs(value), overflow());
    const auto steps = static_cast<int>(std::nearbyint(magnitude / spacing(magnitude)));
    const int below = (exponent_of(magnitude) + bias() - 1) << fraction_bits;
    return static_cast<std::uint16_t>((std::signbit(value) ? 0x8000 : 0) + below + steps);
  }
};

inline constexpr NarrowFormat binary16{10};
inline constexpr NarrowFormat bfloat16{7};

constexpr bool is_integer(Scalar scalar) { return scalar < Scalar::fp16 || scalar > Scalar::fp64; }
/// Of an integer type: its least value, and its greatest.
constexpr std::pair<double, double> limits_of(Scalar integer) {
  if (integer == Scalar::int4) return {-8, 7};
  if (integer == Scalar::int8) return {-128, 127};
  if (integer == Scalar::uint8) return {0, 255};
  if (integer == Scalar::int16) return {-32768, 32767};
  if (integer == Scalar::uint16) return {0, 65535};
  return {-0x1p31, 0x1p31 - 1};
}
constexpr bool is_narrow(Scalar scalar) { return scalar == Scalar::fp16 || scalar == Scalar::bf16; }
constexpr NarrowFormat format_of(Scalar narrow) {
  return narrow == Scalar::fp16 ? binary16 : bfloat16;
}

/// int4 takes half of this byte.
constexpr std::int64_t size_of(Scalar scalar) {
  return std::array{1, 2, 2, 2, 4, 8, 1, 1, 2, 4}.at(static_cast<std::size_t>(scalar));
}
constexpr std::int64_t size_of(ElementType type) {
  return size_of(type.scalar) * (type.complex && type.scalar != Scalar::int4 ? 2 : 1);
}

template <class Stored>
Stored load(const std::byte* from) {
  Stored stored{};
  std::memcpy(&stored, from, sizeof(stored));
  return stored;
}

template <class Stored>
void store(Stored stored, std::byte* to) {
  std::memcpy(to, &stored, sizeof(stored));
}

inline double decode(Scalar scalar, const std::byte* from) {
  if (scalar == Scalar::fp32) return load<float>(from);
  if (scalar == Scalar::fp64) return load<double>(from);
  if (scalar == Scalar::int8) return load<std::int8_t>(from);
  if (scalar == Scalar::int16) return load<std::int16_t>(from);
  if (scalar == Scalar::int32) return load<std::int32_t>(from);
  if (scalar == Scalar::uint8) return load<std::uint8_t>(from);
  if (scalar == Scalar::uint16) return load<std::uint16_t>(from);
  return format_of(scalar).value_of(load<std::uint16_t>(from));
}

/// An integer type must be able to hold the value.
inline void encode(Scalar scalar, double value, std::byte* to) {
  if (scalar == Scalar::fp32) store(static_cast<float>(value), to);
  if (scalar == Scalar::fp64) store(value, to);
  if (scalar == Scalar::int8) store(static_cast<std::int8_t>(value), to);
  if (scalar == Scalar::int16) store(static_cast<std::int16_t>(value), to);
  if (scalar == Scalar::int32) store(static_cast<std::int32_t>(value), to);
  if (scalar == Scalar::uint8) store(static_cast<std::uint8_t>(value), to);
  if (scalar == Scalar::uint16) store(static_cast<std::uint16_t>(value), to);
  if (is_narrow(scalar)) store(format_of(scalar).bits_of(value), to);
}

inline std::complex<double> decode(ElementType type, const std::byte* from) {
  if (type.scalar == Scalar::int4) {
    const auto value_of = [](int digit) { return digit < 8 ? digit : digit - 16; };
    const int byte = load<std::uint8_t>(from);
    return {static_cast<double>(value_of(byte / 16)), static_cast<double>(value_of(byte % 16))};
  }
  return {decode(type.scalar, from),
          type.complex ? decode(type.scalar, from + size_of(type.scalar)) : 0};
}

inline void encode(ElementType type, std::complex<double> value, std::byte* to) {
  if (type.scalar == Scalar::int4) {
    const auto digit_of = [](double part) { return static_cast<int>(part + 16) % 16; };
    store(static_cast<std::uint8_t>((16 * digit_of(value.real())) + digit_of(value.imag())), to);
    return;
  }
  encode(type.scalar, value.real(), to);
  if (type.complex) encode(type.scalar, value.imag(), to + size_of(type.scalar));
}

}  // namespace stagefft::reference
