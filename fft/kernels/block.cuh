// Everything that the kernels ask of the hardware. The tests replace this one header to run the
// same kernels on the host, so no other header may use an intrinsic or PTX.
#pragma once

#include "fft/kernels/complex.cuh"

#define STAGEFFT_KERNEL(threads, resident_blocks) \
  __global__ void __launch_bounds__(threads, resident_blocks)
#define STAGEFFT_ARGUMENTS(Type) const __grid_constant__ Type
#define STAGEFFT_INLINE __forceinline__
#define STAGEFFT_UNROLL _Pragma("unroll")

namespace stagefft::kernels::block {

STAGEFFT_INLINE unsigned index() { return blockIdx.x; }
STAGEFFT_INLINE unsigned thread() { return threadIdx.x; }

STAGEFFT_INLINE void barrier() { __syncthreads(); }
STAGEFFT_INLINE void warp_barrier() { __syncwarp(); }

STAGEFFT_INLINE float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
STAGEFFT_INLINE double multiply_add(double a, double b, double c) { return __fma_rn(a, b, c); }
STAGEFFT_INLINE unsigned multiply_high(unsigned a, unsigned b) { return __umulhi(a, b); }

extern __shared__ __align__(16) char shared_memory[];

template <class Real>
STAGEFFT_INLINE Complex<Real> load_shared(unsigned slot) {
  return reinterpret_cast<const Complex<Real>*>(shared_memory)[slot];
}

template <class Real>
STAGEFFT_INLINE void store_shared(unsigned slot, Complex<Real> value) {
  reinterpret_cast<Complex<Real>*>(shared_memory)[slot] = value;
}

/// Data is read once, so it stays out of L1 and leaves that to the tables.
template <class Real>
STAGEFFT_INLINE Complex<Real> load_global(const Complex<Real>* address) {
  Complex<Real> value;
  if constexpr (sizeof(Real) == 4) {
    asm volatile("ld.global.L1::no_allocate.v2.f32 {%0, %1}, [%2];"
                 : "=f"(value.re), "=f"(value.im)
                 : "l"(address));
  } else {
    asm volatile("ld.global.L1::no_allocate.v2.f64 {%0, %1}, [%2];"
                 : "=d"(value.re), "=d"(value.im)
                 : "l"(address));
  }
  return value;
}

template <class Real>
STAGEFFT_INLINE void store_global(Complex<Real>* address, Complex<Real> value) {
  if constexpr (sizeof(Real) == 4) {
    asm volatile("st.global.v2.f32 [%0], {%1, %2};" ::"l"(address), "f"(value.re), "f"(value.im));
  } else {
    asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(address), "d"(value.re), "d"(value.im));
  }
}

STAGEFFT_INLINE Complex<float> load_table(const Complex<float>* address) {
  const float2 value = __ldg(reinterpret_cast<const float2*>(address));
  return {value.x, value.y};
}

STAGEFFT_INLINE Complex<double> load_table(const Complex<double>* address) {
  const double2 value = __ldg(reinterpret_cast<const double2*>(address));
  return {value.x, value.y};
}

}  // namespace stagefft::kernels::block
