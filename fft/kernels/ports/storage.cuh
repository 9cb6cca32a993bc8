// One point in global memory, where it may be narrower than in registers.
#pragma once

#include "fft/kernels/block.cuh"
#include "fft/kernels/traits.cuh"

namespace stagefft::kernels {

/// Which parts of a point its array holds. They differ only if they are two real samples, split.
struct Held {
  bool re = true;
  bool im = true;
};

/// Part number 0 or 1 of a word of narrow ones.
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

/// What is not held is not read, and is zero. `part_stride` is from the real part to the other.
template <Format As, class Real>
STAGEFFT_INLINE Complex<Real> load_point(long long address, long long part_stride, Held held) {
  constexpr bool wide = As.scalar >= Scalar::fp32;
  constexpr int bytes = As.scalar == Scalar::int8 ? 1 : 2;
  const auto part = [&](bool wanted, long long from) -> Real {
    if constexpr (wide) {
      return wanted ? block::load_part<Real>(from) : 0;
    } else {
      return widen<As.scalar>(wanted ? block::load_word<bytes, As.streams>(from) : 0, 0);
    }
  };
  if constexpr (As.storage != Storage::complex) {
    return {part(held.re, address),
            As.storage == Storage::split ? part(held.im, address + part_stride) : 0};
  } else if constexpr (wide) {
    return held.re ? block::load_global<As.streams, Real>(address) : Complex<Real>{};
  } else {
    const unsigned word = held.re ? block::load_word<2 * bytes, As.streams>(address) : 0;
    return {widen<As.scalar>(word, 0), widen<As.scalar>(word, 1)};
  }
}

template <Format As, class Real>
STAGEFFT_INLINE void store_point(long long address, long long part_stride, Held held,
                                 Complex<Real> point) {
  constexpr bool wide = As.scalar >= Scalar::fp32;
  const auto part = [](long long to, Real value) {
    if constexpr (wide) {
      block::store_part(to, value);
    } else {
      block::store_word<2, As.streams>(to, narrow<As.scalar>({value, 0}));
    }
  };
  if constexpr (As.storage != Storage::complex) {
    if (held.re) part(address, point.re);
    if (As.storage == Storage::split && held.im) part(address + part_stride, point.im);
  } else if constexpr (wide) {
    if (held.re) block::store_global<As.streams>(address, point);
  } else {
    const unsigned word = narrow<As.scalar>(point);
    if (held.re) block::store_word<4, As.streams>(address, word);
  }
}

}  // namespace stagefft::kernels
