// Complex arithmetic, and the radix-2 stages inside one thread. W(n) is exp(-2πi / n).
//
// Every multiply-add is written out and the compiler contracts nothing, so kernels that divide the
// stages into the same steps give bit-identical results.
#pragma once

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
  const Complex<Real> sum = multiply_add(w, b, a);
  b = {block::multiply_add(Real{2}, a.re, -sum.re), block::multiply_add(Real{2}, a.im, -sum.im)};
  a = sum;
}

/// One stage on `Size` registers, in which neighbours along the stage's axis are `Stride` apart. It
/// combines pairs of DFTs of `Span` points into DFTs of 2·Span points. Butterfly k of each has the
/// twiddle root·W(2·Span)^k, where `root` is taken to be 1 unless `Twiddled`.
template <int Size, int Stride, int Span, bool Twiddled, class Real>
STAGEFFT_INLINE void stage(Complex<Real>* points, Complex<Real> root) {
  static_assert(Span <= 16, "constant_root stops at W(32)");
  constexpr int quarter = (Span + 1) / 2;  // twiddle k + quarter is -i times twiddle k
  STAGEFFT_UNROLL
  for (int k = 0; k < quarter; ++k) {
    Complex<Real> twiddle = constant_root<Real>(k * (16 / Span));
    if constexpr (Twiddled) twiddle = k == 0 ? root : root * twiddle;
    STAGEFFT_UNROLL
    for (int dft = 0; dft < Size / (2 * Span); ++dft) {
      const int first = (dft / Stride * Stride * 2 * Span) + (dft % Stride);
      STAGEFFT_UNROLL
      for (int shift = 0; shift < Span; shift += quarter) {
        Complex<Real>& a = points[first + ((k + shift) * Stride)];
        Complex<Real>& b = points[first + ((k + shift + Span) * Stride)];
        if (shift != 0) b = times_minus_i(b);
        if (Twiddled || k != 0) {
          butterfly(a, b, twiddle);
        } else {
          butterfly(a, b);
        }
      }
    }
  }
}

/// Runs a step's decimation-in-time stages on 2^stages points. Along each axis they enter in
/// bit-reversed order and leave in natural order. Only the first `Twiddled` stages use `roots`. The
/// others belong to axes that begin in this step, so their roots are 1.
template <class Step, int Twiddled, int Done = 0, class Real>
STAGEFFT_INLINE void butterflies(Complex<Real>* points, const Complex<Real>* roots) {
  if constexpr (Done < Step::stages) {
    constexpr int begin = larger(Step::axis_begin(Step::first_stage + Done) - Step::first_stage, 0);
    stage<1 << Step::stages, 1 << begin, 1 << (Done - begin), (Done < Twiddled)>(points,
                                                                                 roots[Done]);
    butterflies<Step, Twiddled, Done + 1>(points, roots);
  }
}

}  // namespace stagefft::kernels
