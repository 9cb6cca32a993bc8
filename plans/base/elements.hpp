#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include <stagefft/elements.hpp>
#include <stagefft/precision.hpp>

namespace stagefft::plans {

inline constexpr std::array scalar_names = {"int8", "int16", "fp16",  "bf16",   "fp32",
                                            "fp64", "int4",  "uint8", "uint16", "int32"};

constexpr Scalar scalar_of(Precision precision) {
  return precision == Precision::fp32 ? Scalar::fp32 : Scalar::fp64;
}
/// What data of this type is computed in.
constexpr Precision precision_of(Scalar scalar) {
  return scalar == Scalar::fp64 ? Precision::fp64 : Precision::fp32;
}

/// Rounded up.
inline constexpr std::array scalar_bytes = {1, 2, 2, 2, 4, 8, 1, 1, 2, 4};

constexpr int bytes_of(Scalar scalar) { return scalar_bytes.at(static_cast<std::size_t>(scalar)); }
constexpr int bytes_of(ElementType type) {
  return bytes_of(type.scalar) * (type.complex && type.scalar != Scalar::int4 ? 2 : 1);
}
constexpr int complex_bytes(Precision precision) { return 2 * bytes_of(scalar_of(precision)); }

/// Calls `visit` with a value of the scalar's type. int4 has none.
template <class Visit>
void with_type(Scalar scalar, Visit visit) {
  if (scalar == Scalar::int8) visit(std::int8_t{});
  if (scalar == Scalar::int16) visit(std::int16_t{});
  if (scalar == Scalar::int32) visit(std::int32_t{});
  if (scalar == Scalar::uint8) visit(std::uint8_t{});
  if (scalar == Scalar::uint16) visit(std::uint16_t{});
  if (scalar == Scalar::fp16) visit(Half{});
  if (scalar == Scalar::bf16) visit(BFloat16{});
  if (scalar == Scalar::fp32) visit(float{});
  if (scalar == Scalar::fp64) visit(double{});
}

/// The real part and the imaginary one.
constexpr std::array<int, 2> parts_of(ComplexInt4 packed) {
  return {((packed.bits >> 4) ^ 8) - 8, ((packed.bits & 15) ^ 8) - 8};
}

constexpr const char* name(Scalar scalar) {
  return scalar_names.at(static_cast<std::size_t>(scalar));
}
constexpr const char* name(Precision precision) { return name(scalar_of(precision)); }
inline std::string name(ElementType type) {
  return std::string(type.complex ? "complex " : "real ") + name(type.scalar);
}

}  // namespace stagefft::plans
