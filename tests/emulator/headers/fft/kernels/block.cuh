// Takes the place of the library's fft/kernels/block.cuh when a kernel is compiled for the host.
#pragma once

#include "fft/kernels/complex.cuh"
#include "hardware.hpp"

#define STAGEFFT_KERNEL(threads, resident_blocks) void
#define STAGEFFT_ARGUMENTS(Type) const Type&
#define STAGEFFT_INLINE inline
#define STAGEFFT_UNROLL

// What NVRTC declares for users' functions.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __device__
struct float2 {
  float x, y;
};
struct double2 {
  double x, y;
};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
inline float2 make_float2(float x, float y) { return {x, y}; }
inline double2 make_double2(double x, double y) { return {x, y}; }

namespace stagefft::kernels::block {

using emulator::Access;
inline emulator::Hardware* const* running = nullptr;
inline emulator::Hardware& hardware() { return **running; }

inline int index() { return hardware().block(); }
inline int thread() { return hardware().thread(); }
inline int thread_anew(unsigned /*threads*/) { return thread(); }

inline void barrier() { hardware().barrier(); }
inline void warp_barrier() { hardware().warp_barrier(); }
inline void wait_for_earlier_kernels() {}
inline void allow_next_kernel() {}

inline float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline unsigned multiply_high(unsigned a, unsigned b) {
  return static_cast<unsigned>((static_cast<unsigned long long>(a) * b) >> 32);
}
inline unsigned pick_bytes(unsigned a, unsigned b, unsigned places) {
  unsigned word = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const unsigned place = places >> (4 * byte) & 7;
    word |= ((place < 4 ? a : b) >> (8 * (place % 4)) & 0xff) << (8 * byte);
  }
  return word;
}
inline float hypotenuse(float a, float b) { return __builtin_hypotf(a, b); }
inline double hypotenuse(double a, double b) { return __builtin_hypot(a, b); }
inline float logarithm(float value) { return __builtin_logf(value); }
inline double logarithm(double value) { return __builtin_log(value); }

template <int Bits>
int to_integer(float value) {
  constexpr float most = (1 << (Bits - 1)) - 1;
  if (__builtin_isnan(value)) return 0;
  return static_cast<int>(
      __builtin_rintf(__builtin_fminf(__builtin_fmaxf(value, -most - 1), most)));
}

inline unsigned to_bits(float value) { return __builtin_bit_cast(unsigned, value); }
inline float from_bits(unsigned word) { return __builtin_bit_cast(float, word); }
inline float from_half(unsigned short half) { return hardware().from_half(half); }
inline unsigned to_halves(Complex<float> value) {
  return hardware().to_half(value.re) | hardware().to_half(value.im) << 16;
}
inline unsigned to_bfloats(Complex<float> value) {
  return hardware().to_bfloat(value.re) | hardware().to_bfloat(value.im) << 16;
}

template <class Real>
Complex<Real> load_shared(int slot) {
  constexpr int bytes = sizeof(Complex<Real>);
  return *static_cast<Complex<Real>*>(hardware().shared(Access::load, slot * bytes, bytes));
}

template <class Real>
void store_shared(int slot, Complex<Real> value) {
  constexpr int bytes = sizeof(value);
  *static_cast<Complex<Real>*>(hardware().shared(Access::store, slot * bytes, bytes)) = value;
}

template <class Real>
Real load_shared_part(int part) {
  constexpr int bytes = sizeof(Real);
  return *static_cast<Real*>(hardware().shared(Access::load, part * bytes, bytes));
}

template <class Real>
void store_shared_part(int part, Real value) {
  constexpr int bytes = sizeof(value);
  *static_cast<Real*>(hardware().shared(Access::store, part * bytes, bytes)) = value;
}

inline unsigned broadcast(unsigned value) { return hardware().broadcast(value); }

inline void start_counting_bytes() { hardware().start_counting_bytes(); }
inline void release_shared_memory() { hardware().release_shared_memory(); }
inline void open_to_cluster() { hardware().open_to_cluster(); }
inline void wait_until_cluster_is_open() { hardware().wait_until_cluster_is_open(); }

template <class Real>
void store_in_cluster(int rank, int first, int offset, Complex<Real> value) {
  constexpr int bytes = sizeof(value);
  *static_cast<Complex<Real>*>(
      hardware().shared_in_cluster(rank, (first + offset) * bytes, bytes)) = value;
}
inline void wait_for_cluster_stores(int bytes, unsigned earlier) {
  hardware().wait_for_cluster_stores(bytes, static_cast<int>(earlier));
}

template <class Type>
Type& global(Access access, long long address) {
  auto* const pointer = __builtin_bit_cast(Type*, address);
  hardware().global(access, pointer, sizeof(Type));
  return *pointer;
}

template <bool EvictFirst, class Real>
Complex<Real> load_global(long long address) {
  return global<Complex<Real>>(Access::load, address);
}

template <bool EvictFirst, class Real>
void store_global(long long address, Complex<Real> value) {
  global<Complex<Real>>(Access::store, address) = value;
}

template <class Real>
Real load_part(long long address) {
  return global<Real>(Access::load, address);
}

template <class Real>
void store_part(long long address, Real value) {
  global<Real>(Access::store, address) = value;
}

template <int Bytes, bool EvictFirst>
unsigned load_word(long long address) {
  if (Bytes == 1) return global<unsigned char>(Access::load, address);
  if (Bytes == 2) return global<unsigned short>(Access::load, address);
  return global<unsigned>(Access::load, address);
}

template <int Bytes, bool EvictFirst>
void store_word(long long address, unsigned word) {
  if (Bytes == 1) global<unsigned char>(Access::store, address) = static_cast<unsigned char>(word);
  if (Bytes == 2)
    global<unsigned short>(Access::store, address) = static_cast<unsigned short>(word);
  if (Bytes == 4) global<unsigned>(Access::store, address) = word;
}

inline void prefetch(long long /*address*/) {}
/// Whatever reads the cache line after this gets NaNs.
inline void discard(long long address) {
  __builtin_memset(__builtin_bit_cast(void*, address), 0xff, 128);
}

template <class Real>
Complex<Real> load_table(const Complex<Real>* address) {
  return *address;
}

inline unsigned fetch_increment(unsigned* counter) { return (*counter)++; }
inline unsigned load_acquire(const unsigned* counter) {
  hardware().yield();
  return *counter;
}
inline void increment_release(unsigned* counter) { ++*counter; }

// The body of an emulator::Entry.

template <class... Arguments>
void call(void (*kernel)(const Arguments&...), void** parameters) {
  const auto next = [&] { return *parameters++; };
  struct InOrder {  // braces evaluate from left to right
    InOrder(void (*function)(const Arguments&...), const Arguments&... arguments) {
      function(arguments...);
    }
  };
  InOrder{kernel, *static_cast<Arguments*>(next())...};
}

template <class Kernel>
void enter(Kernel* kernel, emulator::Hardware* const* host, void** parameters) {
  running = host;
  call(kernel, parameters);
}

}  // namespace stagefft::kernels::block
