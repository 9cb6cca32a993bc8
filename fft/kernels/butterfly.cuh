// Radix-2 stages inside one thread. W(n) is exp(-2πi / n).
//
// Every multiply-add is written out and the compiler contracts nothing, so all kernels that group
// the stages into the same steps give the same bits.
#pragma once

#include "fft/kernels/block.cuh"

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

/// a · W(4)
template <class Real>
STAGEFFT_INLINE Complex<Real> quarter_turn(Complex<Real> a) {
  return {a.im, -a.re};
}

/// W(32)^k for 0 <= k <= 8.
template <class Real>
STAGEFFT_INLINE Complex<Real> constant_root(int k) {
  constexpr double cosines[] = {
      1.00000000000000000000, 0.98078528040323044913, 0.92387953251128675613,
      0.83146961230254523708, 0.70710678118654752440, 0.55557023301960222474,
      0.38268343236508977173, 0.19509032201612826785, 0.00000000000000000000};
  return {static_cast<Real>(cosines[k]), static_cast<Real>(-cosines[8 - k])};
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
  using block::multiply_add;
  const Complex<Real> sum = {multiply_add(w.re, b.re, multiply_add(-w.im, b.im, a.re)),
                             multiply_add(w.re, b.im, multiply_add(w.im, b.re, a.im))};
  b = {multiply_add(Real{2}, a.re, -sum.re), multiply_add(Real{2}, a.im, -sum.im)};
  a = sum;
}

/// One stage on `Size` points. It pairs those `Span` apart, with twiddles root · W(2·Span)^k.
template <int Size, int Span, bool Twiddled, class Real>
STAGEFFT_INLINE void stage(Complex<Real>* points, Complex<Real> root) {
  static_assert(Span <= 16, "constant_root stops at W(32)");
  constexpr int quarter = (Span + 1) / 2;  // twiddle k + quarter is twiddle k, turned
  STAGEFFT_UNROLL
  for (int k = 0; k < quarter; ++k) {
    Complex<Real> twiddle = constant_root<Real>(k * (16 / Span));
    if constexpr (Twiddled) twiddle = k == 0 ? root : root * twiddle;
    STAGEFFT_UNROLL
    for (int group = 0; group < Size; group += 2 * Span) {
      STAGEFFT_UNROLL
      for (int turn = 0; turn < Span; turn += quarter) {
        Complex<Real>& a = points[group + k + turn];
        Complex<Real>& b = points[group + k + turn + Span];
        if (turn != 0) b = quarter_turn(b);
        if (Twiddled || k != 0) {
          butterfly(a, b, twiddle);
        } else {
          butterfly(a, b);
        }
      }
    }
  }
}

/// Decimation-in-time stages on 2^Stages points, which enter in bit-reversed order and leave in
/// natural order. Unless `Twiddled`, they are a transform's first, and every root is taken as 1.
template <int Stages, bool Twiddled, int Done = 0, class Real>
STAGEFFT_INLINE void butterflies(Complex<Real>* points, const Complex<Real>* roots) {
  if constexpr (Done < Stages) {
    stage<1 << Stages, 1 << Done, Twiddled>(points, roots[Done]);
    butterflies<Stages, Twiddled, Done + 1>(points, roots);
  }
}

}  // namespace stagefft::kernels
