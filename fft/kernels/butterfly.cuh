// Complex arithmetic, and the stages inside one thread. W(n) is exp(-2πi / n).
//
// Every multiply-add is written out and the compiler contracts nothing, so kernels that divide the
// stages into the same steps give bit-identical results.
#pragma once

#include "fft/kernels/constant_root.cuh"
#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

template <class Real>
STAGEFFT_INLINE Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Real>
STAGEFFT_INLINE Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class Real>
STAGEFFT_INLINE Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {block::multiply_add(a.re, b.re, -(a.im * b.im)),
          block::multiply_add(a.re, b.im, a.im * b.re)};
}

/// a·b + c
template <class Real>
STAGEFFT_INLINE Complex<Real> multiply_add(Complex<Real> a, Complex<Real> b, Complex<Real> c) {
  return {block::multiply_add(a.re, b.re, block::multiply_add(-a.im, b.im, c.re)),
          block::multiply_add(a.re, b.im, block::multiply_add(a.im, b.re, c.im))};
}

template <class Real>
STAGEFFT_INLINE Complex<Real> conjugate(Complex<Real> a) {
  return {a.re, -a.im};
}

/// -i·a, which is a·W(4).
template <class Real>
STAGEFFT_INLINE Complex<Real> times_minus_i(Complex<Real> a) {
  return {a.im, -a.re};
}

/// factor·a + b
template <class Real>
STAGEFFT_INLINE Complex<Real> multiply_add(Real factor, Complex<Real> a, Complex<Real> b) {
  return {block::multiply_add(factor, a.re, b.re), block::multiply_add(factor, a.im, b.im)};
}

/// W(Order)^k, for 0 <= k < Order. It is an immediate if k is.
template <int Order, class Real>
STAGEFFT_INLINE Complex<Real> root_of(int k) {
  constexpr ConstantRoots<Order> roots;  // NVRTC 13.0 would fill a static one with zeros
  return {static_cast<Real>(roots.of[k].re), static_cast<Real>(roots.of[k].im)};
}

/// (a, b) becomes (a + b, a - b).
template <class Real>
STAGEFFT_INLINE void butterfly(Complex<Real>& a, Complex<Real>& b) {
  const Complex<Real> sum = a + b;
  b = a - b;
  a = sum;
}

/// (a, b) becomes (a + w·b, a - w·b) in six multiply-adds, since a - w·b = 2a - (a + w·b).
template <class Real>
STAGEFFT_INLINE void butterfly(Complex<Real>& a, Complex<Real>& b, Complex<Real> w) {
  const Complex<Real> sum = multiply_add(w, b, a);
  b = {block::multiply_add(Real{2}, a.re, -sum.re), block::multiply_add(Real{2}, a.im, -sum.im)};
  a = sum;
}

/// The DFT of an odd number of points that lie `Stride` apart. If `twiddled`, point j > 0 is first
/// multiplied by twiddles[j - 1].
///
/// Inputs j and -j have the same cosines and opposite sines, and so do outputs k and -k. Working on
/// their sums and differences therefore takes a quarter of the multiplications.
template <int Radix, int Stride, class Real>
STAGEFFT_INLINE void odd_butterfly(Complex<Real>* points, const Complex<Real>* twiddles,
                                   bool twiddled) {
  constexpr int half = Radix / 2;
  const Complex<Real> first = points[0];
  Complex<Real> sums[half];
  Complex<Real> differences[half];
  STAGEFFT_UNROLL
  for (int j = 1; j <= half; ++j) {
    sums[j - 1] = twiddled ? twiddles[j - 1] * points[j * Stride] : points[j * Stride];
    differences[j - 1] = points[(Radix - j) * Stride];
    if (twiddled) {
      butterfly(sums[j - 1], differences[j - 1], twiddles[Radix - j - 1]);
    } else {
      butterfly(sums[j - 1], differences[j - 1]);
    }
    points[0] = points[0] + sums[j - 1];
  }

  STAGEFFT_UNROLL
  for (int k = 1; k <= half; ++k) {
    // Outputs k and -k are even ± i·factor·odd. A lone sine can wait to be that factor.
    const Real sine = root_of<Radix, Real>(k).im;
    const Real factor = half == 1 ? sine : 1;
    Complex<Real> even = first;
    Complex<Real> odd = differences[0];
    if (half > 1) odd = {sine * odd.re, sine * odd.im};
    STAGEFFT_UNROLL
    for (int j = 1; j <= half; ++j) {
      const Complex<Real> root = root_of<Radix, Real>(j * k % Radix);
      even = multiply_add(root.re, sums[j - 1], even);
      if (j > 1) odd = multiply_add(root.im, differences[j - 1], odd);
    }
    points[k * Stride] = multiply_add(-factor, times_minus_i(odd), even);
    points[(Radix - k) * Stride] = multiply_add(factor, times_minus_i(odd), even);
  }
}

/// In radix 2. The twiddle is 1 unless `twiddled`, and is multiplied by -i if `turned`.
template <class Real>
STAGEFFT_INLINE void even_butterfly(Complex<Real>& a, Complex<Real>& b,
                                    const Complex<Real>& twiddle, bool twiddled, bool turned) {
  if (turned) b = times_minus_i(b);
  if (twiddled) {
    butterfly(a, b, twiddle);
  } else {
    butterfly(a, b);
  }
}

/// One stage on `Size` registers, in which neighbours along the stage's axis are `Stride` apart. It
/// combines DFTs of `Span` points, `Radix` at a time, into DFTs of Radix·Span points. In butterfly
/// k of each, input j > 0 has the twiddle roots[j - 1]·W(Radix·Span)^(j·k). The roots are taken to
/// be 1 unless `Twiddled`.
template <int Size, int Stride, int Span, int Radix, bool Twiddled, class Real>
STAGEFFT_INLINE void stage(Complex<Real>* points, const Complex<Real>* roots) {
  // In radix 2, twiddle k + Span/2 is -i times twiddle k.
  constexpr int distinct = Radix == 2 && Span % 2 == 0 ? Span / 2 : Span;
  STAGEFFT_UNROLL
  for (int k = 0; k < distinct; ++k) {
    Complex<Real> twiddles[Radix - 1];
    STAGEFFT_UNROLL
    for (int j = 1; j < Radix; ++j) {
      twiddles[j - 1] = root_of<Radix * Span, Real>(j * k);
      if (Twiddled) twiddles[j - 1] = k == 0 ? roots[j - 1] : roots[j - 1] * twiddles[j - 1];
    }
    STAGEFFT_UNROLL
    for (int dft = 0; dft < Size / (Radix * Span); ++dft) {
      const int first = (dft / Stride * Stride * Radix * Span) + (dft % Stride);
      STAGEFFT_UNROLL
      for (int shift = 0; shift < Span; shift += distinct) {
        Complex<Real>* inputs = points + first + ((k + shift) * Stride);
        if constexpr (Radix == 2) {
          even_butterfly(inputs[0], inputs[Span * Stride], twiddles[0], Twiddled || k != 0,
                         shift != 0);
        } else {
          odd_butterfly<Radix, Span * Stride>(inputs, twiddles, Twiddled || k != 0);
        }
      }
    }
  }
}

/// Runs a step's decimation-in-time stages on Step::radix points. Along each axis they enter in
/// digit-reversed order and leave in natural order. `roots` has radix - 1 entries for each stage.
/// Only the tile's stages [Begin, End) use them, and for the others they are taken to be 1.
template <class Step, int Begin, int End, int Stage = Step::first_stage, class Real>
STAGEFFT_INLINE void butterflies(Complex<Real>* points, const Complex<Real>* roots) {
  if constexpr (Stage < Step::first_stage + Step::stages) {
    using Radices = typename Step::Radices;
    constexpr int axis = larger(Step::axis_begin(Stage), Step::first_stage);
    constexpr int radix = Radices::of(Stage);
    stage<Step::radix, Radices::product(Step::first_stage, axis), Radices::product(axis, Stage),
          radix, (Begin <= Stage && Stage < End)>(points, roots);
    butterflies<Step, Begin, End, Stage + 1>(points, Stage < End ? roots + radix - 1 : roots);
  }
}

}  // namespace stagefft::kernels
