// Takes the place of the library's fft/kernels/block.cuh when a kernel is compiled for the host.
#pragma once

#include "fft/kernels/complex.cuh"
#include "hardware.hpp"

#define STAGEFFT_KERNEL(threads, resident_blocks) void
#define STAGEFFT_ARGUMENTS(Type) const Type&
#define STAGEFFT_INLINE inline
#define STAGEFFT_UNROLL

namespace stagefft::kernels::block {

using emulator::Access;
inline emulator::Hardware* hardware = nullptr;

inline unsigned index() { return hardware->block(); }
inline unsigned thread() { return hardware->thread(); }

inline void barrier() { hardware->barrier(); }
inline void warp_barrier() { hardware->warp_barrier(); }

inline float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline unsigned multiply_high(unsigned a, unsigned b) {
  return static_cast<unsigned>((static_cast<unsigned long long>(a) * b) >> 32);
}

template <class Real>
Complex<Real>& shared(Access access, unsigned slot) {
  constexpr unsigned bytes = sizeof(Complex<Real>);
  return *static_cast<Complex<Real>*>(hardware->shared(access, slot * bytes, bytes));
}

template <class Real>
Complex<Real> load_shared(unsigned slot) {
  return shared<Real>(Access::load, slot);
}

template <class Real>
void store_shared(unsigned slot, Complex<Real> value) {
  shared<Real>(Access::store, slot) = value;
}

template <class Real>
Complex<Real> load_global(const Complex<Real>* address) {
  hardware->global(Access::load, address, sizeof(*address));
  return *address;
}

template <class Real>
void store_global(Complex<Real>* address, Complex<Real> value) {
  hardware->global(Access::store, address, sizeof(*address));
  *address = value;
}

template <class Real>
Complex<Real> load_table(const Complex<Real>* address) {
  return *address;
}

/// The body of an emulator::Entry.
template <class Arguments>
void enter(void (*kernel)(const Arguments&), emulator::Hardware& host, const void* arguments) {
  hardware = &host;
  kernel(*static_cast<const Arguments*>(arguments));
}

}  // namespace stagefft::kernels::block
