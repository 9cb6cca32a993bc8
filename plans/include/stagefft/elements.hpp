// The types that a Pipeline can load and store.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

// CUDA's own, which only callers need to define.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace stagefft {

/// IEEE binary16. A float rounds to the nearest, ties to even, and overflows to infinity.
struct Half {
  Half() = default;
  explicit constexpr Half(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7fffffff;
    std::uint32_t rounded = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    if (magnitude >= 0x47800000) rounded = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    if (magnitude < 0x38800000) {  // subnormal: floats near 1/2 have the same spacing
      rounded = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
    }
    bits = static_cast<std::uint16_t>((word >> 16 & 0x8000) | rounded);
  }

  explicit constexpr operator float() const {
    const std::uint32_t shifted = (bits & 0x7fffU) << 13;
    auto magnitude = std::bit_cast<float>(shifted + (shifted < 31 << 23 ? 0x38000000 : 0x70000000));
    if (shifted < 1 << 23) magnitude = static_cast<float>(bits & 0x3ff) * 0x1p-24F;
    return bits >= 0x8000 ? -magnitude : magnitude;
  }

  std::uint16_t bits;
};

/// The upper half of a float, rounded like Half.
struct BFloat16 {
  BFloat16() = default;
  explicit constexpr BFloat16(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (word & 0x7fffffff) > 0x7f800000;
    bits = static_cast<std::uint16_t>(is_nan ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16);
  }

  explicit constexpr operator float() const {
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
  }

  std::uint16_t bits;
};

/// For the parts that std::complex does not take: integers, Half and BFloat16.
template <class Part>
struct alignas(2 * sizeof(Part)) Complex {
  Part x;
  Part y;
};

/// Two numbers from -8 to 7, in two's complement. The real part is in the upper four bits.
struct ComplexInt4 {
  std::uint8_t bits;
};

/// int4 is only ever complex.
enum class Scalar : std::uint8_t {
  int8,
  int16,
  fp16,
  bf16,
  fp32,
  fp64,
  int4,
  uint8,
  uint16,
  int32
};

/// What one element of an array holds.
struct ElementType {
  Scalar scalar = Scalar::fp32;
  bool complex = true;

  bool operator==(const ElementType&) const = default;
};

namespace detail {

template <class Type, class... Others>
concept OneOf = (std::same_as<std::remove_const_t<Type>, Others> || ...);

template <class Type>
consteval std::optional<Scalar> scalar_of() {
  if (OneOf<Type, std::int8_t>) return Scalar::int8;
  if (OneOf<Type, std::int16_t>) return Scalar::int16;
  if (OneOf<Type, std::int32_t>) return Scalar::int32;
  if (OneOf<Type, std::uint8_t>) return Scalar::uint8;
  if (OneOf<Type, std::uint16_t>) return Scalar::uint16;
  if (OneOf<Type, Half, __half>) return Scalar::fp16;
  if (OneOf<Type, BFloat16, __nv_bfloat16>) return Scalar::bf16;
  if (OneOf<Type, float>) return Scalar::fp32;
  if (OneOf<Type, double>) return Scalar::fp64;
  return std::nullopt;
}

template <class Type, class Part>
consteval std::optional<ElementType> element_of() {
  const std::optional<Scalar> scalar = scalar_of<Part>();
  constexpr bool complex = !std::same_as<Type, Part>;
  if (!scalar || sizeof(Type) != (complex ? 2 : 1) * sizeof(Part)) return std::nullopt;
  return ElementType{*scalar, complex};
}

template <class Type>
consteval std::optional<ElementType> element_of() {
  if constexpr (OneOf<Type, ComplexInt4>) {
    return ElementType{Scalar::int4, true};
  } else if constexpr (requires(const Type& value) {
                         typename Type::value_type;
                         value.imag();
                       }) {
    return element_of<Type, typename Type::value_type>();
  } else if constexpr (requires { requires std::same_as<decltype(Type::x), decltype(Type::y)>; }) {
    return element_of<Type, decltype(Type::x)>();
  } else if constexpr (std::is_object_v<Type>) {
    return element_of<Type, Type>();
  } else {
    return std::nullopt;
  }
}

/// Whether an output may have this type.
constexpr bool can_store(Scalar scalar) { return scalar <= Scalar::fp64; }

}  // namespace detail

/// A scalar, or two of them with the real part first: std::complex, thrust::complex,
/// cuda::std::complex, Complex, ComplexInt4, and CUDA's char2, short2, half2, nv_bfloat162, float2
/// and double2.
template <class Type>
concept Element = detail::element_of<Type>().has_value();

template <Element Type>
inline constexpr ElementType element_type = detail::element_of<Type>().value_or(ElementType{});

}  // namespace stagefft
