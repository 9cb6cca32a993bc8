// Loads or stores one point in global memory, where its type may be narrower than in registers.
#pragma once

#include "fft/kernels/block.cuh"
#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

/// Which parts of a point lie within its array's bounds. The others are padding, or are cropped.
/// The two differ only if the parts are two real samples, stored as Storage::split.
struct InBounds {
  bool re = true;
  bool im = true;
};

/// Converts part 0 or 1 of a word that holds narrow numbers.
template <Scalar Type>
STAGEFFT_INLINE float widen(unsigned word, int part) {
  if constexpr (Type == Scalar::int8) {
    return static_cast<signed char>(word >> (8 * part));
  } else if constexpr (Type == Scalar::int16) {
    return static_cast<short>(word >> (16 * part));
  } else if constexpr (Type == Scalar::fp16) {
    return block::from_half(static_cast<unsigned short>(word >> (16 * part)));
  } else {
    return block::from_bits(part == 0 ? word << 16 : word & 0xffff0000);
  }
}

template <Scalar Type>
STAGEFFT_INLINE unsigned narrow(Complex<float> point) {
  return Type == Scalar::fp16 ? block::to_halves(point) : block::to_bfloats(point);
}

/// A part that is out of bounds is not read, and is zero. `part_stride` is the bytes from the real
/// part to the imaginary one, if they are split.
template <Format As, class Real>
STAGEFFT_INLINE Complex<Real> load_point(long long address, long long part_stride,
                                         InBounds in_bounds) {
  constexpr bool wide = As.scalar >= Scalar::fp32;
  constexpr int bytes = As.scalar == Scalar::int8 ? 1 : 2;
  const auto part = [&](bool wanted, long long from) -> Real {
    if constexpr (wide) {
      return wanted ? block::load_part<Real>(from) : 0;
    } else {
      return widen<As.scalar>(wanted ? block::load_word<bytes, As.evict_first>(from) : 0, 0);
    }
  };
  if constexpr (As.storage != Storage::complex) {
    return {part(in_bounds.re, address),
            As.storage == Storage::split ? part(in_bounds.im, address + part_stride) : 0};
  } else if constexpr (wide) {
    return in_bounds.re ? block::load_global<As.evict_first, Real>(address) : Complex<Real>{};
  } else {
    const unsigned word = in_bounds.re ? block::load_word<2 * bytes, As.evict_first>(address) : 0;
    return {widen<As.scalar>(word, 0), widen<As.scalar>(word, 1)};
  }
}

template <Format As, class Real>
STAGEFFT_INLINE void store_point(long long address, long long part_stride, InBounds in_bounds,
                                 Complex<Real> point) {
  constexpr bool wide = As.scalar >= Scalar::fp32;
  const auto part = [](long long to, Real value) {
    if constexpr (wide) {
      block::store_part(to, value);
    } else {
      block::store_word<2, As.evict_first>(to, narrow<As.scalar>({value, 0}));
    }
  };
  if constexpr (As.storage != Storage::complex) {
    if (in_bounds.re) part(address, point.re);
    if (As.storage == Storage::split && in_bounds.im) part(address + part_stride, point.im);
  } else if constexpr (wide) {
    if (in_bounds.re) block::store_global<As.evict_first>(address, point);
  } else {
    const unsigned word = narrow<As.scalar>(point);
    if (in_bounds.re) block::store_word<4, As.evict_first>(address, word);
  }
}

}  // namespace stagefft::kernels
