// Loads or stores one point in global memory, where its type may be narrower than in registers.
#pragma once

#include "fft/kernels/block.cuh"
#include "fft/kernels/meta.cuh"
#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

/// Which parts of a point lie within its array's bounds. The others are padding, or are cropped.
/// The two differ only if the parts are two real samples, stored as Storage::split.
struct InBounds {
  bool re = true;
  bool im = true;
};

constexpr int bits_of(Scalar type) {
  constexpr int bits[] = {8, 16, 16, 16, 32, 64, 4, 8, 16, 32};
  return bits[static_cast<int>(type)];
}

/// What one access moves of a type that has at least 32 bits.
template <Scalar Type>
using Wide = Select<Type == Scalar::fp64, double, float>;

/// Converts part 0 or 1 of a word that holds narrow numbers.
template <Scalar Type>
STAGEFFT_INLINE float widen(unsigned word, int part) {
  if constexpr (Type != Scalar::fp16 && Type != Scalar::bf16) {
    // A GPU converts integers slowly. But the float 2^23 + n has n as its low bits, if n ≥ 0, and
    // flipping a sign bit adds just enough for that.
    constexpr int bits = bits_of(Type);
    constexpr unsigned bias =
        Type == Scalar::uint8 || Type == Scalar::uint16 ? 0 : 1U << (bits - 1);
    constexpr unsigned exponent = 0x4b000000;
    const unsigned flipped = word ^ (bias << bits | bias);
    const unsigned number =
        bits == 4 ? (flipped >> (4 - (4 * part)) & 15) | exponent
                  : block::pick_bytes(
                        flipped, exponent,
                        static_cast<unsigned>(bits == 8 ? 0x7440 + part : 0x7410 + (0x22 * part)));
    return block::from_bits(number) - (0x1p23F + bias);
  } else if constexpr (Type == Scalar::fp16) {
    return block::from_half(static_cast<unsigned short>(word >> (16 * part)));
  } else {
    return block::from_bits(part == 0 ? word << 16 : word & 0xffff0000);
  }
}

template <Scalar Type, class Real>
STAGEFFT_INLINE Real from_wide(Wide<Type> value) {
  if constexpr (Type == Scalar::int32) {
    return static_cast<Real>(static_cast<int>(block::to_bits(value)));
  } else {
    return static_cast<Real>(value);
  }
}

template <Scalar Type>
STAGEFFT_INLINE unsigned narrow(Complex<float> point) {
  if constexpr (Type == Scalar::int8 || Type == Scalar::int16) {
    constexpr int bits = bits_of(Type);
    return (static_cast<unsigned>(block::to_integer<bits>(point.re)) & ((1U << bits) - 1)) |
           static_cast<unsigned>(block::to_integer<bits>(point.im)) << bits;
  } else {
    return Type == Scalar::fp16 ? block::to_halves(point) : block::to_bfloats(point);
  }
}

/// A part that is out of bounds is not read, and is zero. `second` is the address of the imaginary
/// part, if the parts are split.
template <Format As, class Real>
STAGEFFT_INLINE Complex<Real> load_point(long long address, long long second, InBounds in_bounds) {
  constexpr int bits = bits_of(As.scalar);
  using Stored = Wide<As.scalar>;
  if constexpr (As.storage != Storage::complex) {
    const auto part = [&](bool wanted, long long from) -> Real {
      if constexpr (bits >= 32) {
        return from_wide<As.scalar, Real>(wanted ? block::load_part<Stored>(from) : 0);
      } else {
        return widen<As.scalar>(wanted ? block::load_word<bits / 8, As.evict_first>(from) : 0, 0);
      }
    };
    return {part(in_bounds.re, address),
            As.storage == Storage::split ? part(in_bounds.im, second) : 0};
  } else if constexpr (bits >= 32) {
    const Complex<Stored> point =
        in_bounds.re ? block::load_global<As.evict_first, Stored>(address) : Complex<Stored>{};
    return {from_wide<As.scalar, Real>(point.re), from_wide<As.scalar, Real>(point.im)};
  } else {
    const unsigned word = in_bounds.re ? block::load_word<bits / 4, As.evict_first>(address) : 0;
    return {widen<As.scalar>(word, 0), widen<As.scalar>(word, 1)};
  }
}

template <Format As, class Real>
STAGEFFT_INLINE void store_point(long long address, long long second, InBounds in_bounds,
                                 Complex<Real> point) {
  constexpr int bits = bits_of(As.scalar);
  if constexpr (As.storage != Storage::complex) {
    const auto part = [](long long to, Real value) {
      if constexpr (bits >= 32) {
        block::store_part(to, value);
      } else {
        block::store_word<bits / 8, As.evict_first>(to, narrow<As.scalar>({value, 0}));
      }
    };
    if (in_bounds.re) part(address, point.re);
    if (As.storage == Storage::split && in_bounds.im) part(second, point.im);
  } else if constexpr (bits >= 32) {
    if (in_bounds.re) block::store_global<As.evict_first>(address, point);
  } else {
    const unsigned word = narrow<As.scalar>(point);
    if (in_bounds.re) block::store_word<bits / 4, As.evict_first>(address, word);
  }
}

}  // namespace stagefft::kernels
