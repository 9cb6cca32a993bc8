// Everything that the kernels ask of the hardware. The tests replace this one header to run the
// same kernels on the host, so no other header may use an intrinsic or PTX.
#pragma once

#include "fft/kernels/complex.cuh"

#define STAGEFFT_KERNEL(threads, resident_blocks) \
  __global__ void __launch_bounds__(threads, resident_blocks)
#define STAGEFFT_ARGUMENTS(Type) const __grid_constant__ Type
#define STAGEFFT_INLINE __forceinline__
#define STAGEFFT_UNROLL _Pragma("unroll")

// One PTX instruction on the two parts of `value`, which are its operands %0 and %1.
#define STAGEFFT_READS(kind) : : kind(value.re), kind(value.im),
#define STAGEFFT_WRITES(kind) : "=" kind(value.re), "=" kind(value.im) :
#define STAGEFFT_PAIR(instruction, operands, PARTS, ...)                      \
  if constexpr (sizeof(Real) == 4) {                                          \
    asm volatile(instruction ".v2.f32 " operands ";" PARTS("f") __VA_ARGS__); \
  } else {                                                                    \
    asm volatile(instruction ".v2.f64 " operands ";" PARTS("d") __VA_ARGS__); \
  }

namespace stagefft::kernels::block {

STAGEFFT_INLINE int index() { return static_cast<int>(blockIdx.x); }
STAGEFFT_INLINE int thread() { return static_cast<int>(threadIdx.x); }
/// The same, since blocks have one dimension. The compiler cannot tell, so it works out again what
/// it would otherwise have derived from `thread` and kept in registers.
STAGEFFT_INLINE int thread_anew(unsigned threads) {
  const unsigned number = threadIdx.x + threadIdx.y;
  __builtin_assume(number < threads);
  return static_cast<int>(number);
}

STAGEFFT_INLINE void barrier() { __syncthreads(); }
STAGEFFT_INLINE void warp_barrier() { __syncwarp(); }

/// From sm_90 on, a kernel is launched while the one before it in the stream still runs. This waits
/// until that one has finished and its results are visible.
STAGEFFT_INLINE void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
/// The next kernel is launched once every block has called this.
STAGEFFT_INLINE void allow_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

STAGEFFT_INLINE float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
STAGEFFT_INLINE double multiply_add(double a, double b, double c) { return __fma_rn(a, b, c); }
STAGEFFT_INLINE unsigned multiply_high(unsigned a, unsigned b) { return __umulhi(a, b); }
/// Each hexadecimal digit of `places` picks a byte of the result: 0 to 3 from `a`, or 4 to 7 from
/// `b`.
STAGEFFT_INLINE unsigned pick_bytes(unsigned a, unsigned b, unsigned places) {
  return __byte_perm(a, b, places);
}
STAGEFFT_INLINE float hypotenuse(float a, float b) { return hypotf(a, b); }
STAGEFFT_INLINE double hypotenuse(double a, double b) { return hypot(a, b); }
STAGEFFT_INLINE float logarithm(float value) { return logf(value); }
STAGEFFT_INLINE double logarithm(double value) { return log(value); }

/// The nearest signed integer of 8 or 16 bits, with ties to even. NaN gives 0.
template <int Bits>
STAGEFFT_INLINE int to_integer(float value) {
  int rounded;
  asm("cvt.rni.s%2.f32 %0, %1;" : "=r"(rounded) : "f"(value), "n"(Bits));
  return rounded;
}

// Conversions for fp16 and bf16. They round to the nearest, and a 32-bit word holds a point with
// its real part in the lower half.

STAGEFFT_INLINE float from_bits(unsigned word) { return __uint_as_float(word); }
STAGEFFT_INLINE unsigned to_bits(float value) { return __float_as_uint(value); }

STAGEFFT_INLINE float from_half(unsigned short half) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
}

STAGEFFT_INLINE unsigned to_halves(Complex<float> value) {
  unsigned word;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(value.re), "f"(value.im));
#else
  asm("{ .reg .f16 re, im; cvt.rn.f16.f32 re, %1; cvt.rn.f16.f32 im, %2; mov.b32 %0, {re, im}; }"
      : "=r"(word)
      : "f"(value.re), "f"(value.im));
#endif
  return word;
}

STAGEFFT_INLINE unsigned to_bfloats(Complex<float> value) {
#if __CUDA_ARCH__ >= 800
  unsigned word;
  asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(value.re), "f"(value.im));
  return word;
#else
  const auto rounded = [](float part) {
    const unsigned bits = __float_as_uint(part);
    return isnan(part) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  };
  return rounded(value.re) | rounded(value.im) << 16;
#endif
}

// Shared memory.

extern __shared__ __align__(128) char shared_memory[];

template <class Real>
STAGEFFT_INLINE Complex<Real> load_shared(int slot) {
  return reinterpret_cast<const Complex<Real>*>(shared_memory)[slot];
}

template <class Real>
STAGEFFT_INLINE void store_shared(int slot, Complex<Real> value) {
  reinterpret_cast<Complex<Real>*>(shared_memory)[slot] = value;
}

// These two count real numbers, of which a slot has two.

template <class Real>
STAGEFFT_INLINE Real load_shared_part(int part) {
  return reinterpret_cast<const Real*>(shared_memory)[part];
}

template <class Real>
STAGEFFT_INLINE void store_shared_part(int part, Real value) {
  reinterpret_cast<Real*>(shared_memory)[part] = value;
}

/// Gives every thread the value of thread 0. A kernel may call it only once, since no barrier keeps
/// a second call from overwriting the word.
STAGEFFT_INLINE unsigned broadcast(unsigned value) {
  __shared__ unsigned word;
  if (thread() == 0) word = value;
  barrier();
  return word;
}

// The shared memory of a cluster; see trades.cuh. Stores are asynchronous, and each block counts
// the bytes that reach it, so none waits for more than its own data.

STAGEFFT_INLINE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// The address of this block's mbarrier, which counts those bytes.
STAGEFFT_INLINE unsigned mbarrier() {
  __shared__ unsigned long long barrier;
  return shared_address(&barrier);
}

/// The same shared address in another block of the cluster. It has 32 bits, where a generic pointer
/// would cost more registers.
STAGEFFT_INLINE unsigned address_in_block(int rank, unsigned address) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

/// Comes before the block's first open_to_cluster.
STAGEFFT_INLINE void start_counting_bytes() {
  if (thread() == 0) {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1;"
        "fence.mbarrier_init.release.cluster;" ::"r"(mbarrier())
        : "memory");
  }
}

/// Orders this thread's use of shared memory before its next open_to_cluster. A release by the
/// barrier itself would cover global memory too, which takes far longer.
STAGEFFT_INLINE void release_shared_memory() {
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
}

/// Tells the cluster that others may now store to this block's shared memory.
STAGEFFT_INLINE void open_to_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

/// Waits until every block of the cluster has called open_to_cluster.
STAGEFFT_INLINE void wait_until_cluster_is_open() {
  asm volatile("barrier.cluster.wait;" ::: "memory");
}

/// Stores to slot `first + offset` of the block with this rank. `offset` should be a constant, so
/// that it becomes an immediate.
template <class Real>
STAGEFFT_INLINE void store_in_cluster(int rank, int first, int offset, Complex<Real> value) {
  constexpr int bytes = sizeof(value);
  const unsigned address =
      address_in_block(rank, shared_address(shared_memory) + (first * bytes)) + (offset * bytes);
  STAGEFFT_PAIR("st.async.shared::cluster.mbarrier::complete_tx::bytes", "[%2], {%0, %1}, [%3]",
                STAGEFFT_READS, "r"(address), "r"(address_in_block(rank, mbarrier())));
}

/// Waits until this many bytes have been stored to this block, which has waited so `earlier` times
/// before. Some may arrive before the mbarrier is told to expect them, which is safe because its
/// count can go below zero. An acquire by the wait itself would empty L1, with its tables of roots.
STAGEFFT_INLINE void wait_for_cluster_stores(int bytes, unsigned earlier) {
  if (thread() == 0) {
    asm volatile(
        "mbarrier.arrive.expect_tx.relaxed.cta.shared::cta.b64 _, [%0], %1;" ::"r"(mbarrier()),
        "r"(bytes)
        : "memory");
  }
  asm volatile(
      "{ .reg .pred done;"
      "again: mbarrier.try_wait.parity.relaxed.cluster.shared::cta.b64 done, [%0], %1;"
      "@!done bra again; }"
      "fence.acquire.sync_restrict::shared::cluster.cluster;" ::"r"(mbarrier()),
      "r"(earlier % 2)
      : "memory");
}

// Global memory. `EvictFirst` marks the last use of some data, which should leave the caches before
// other data does. The PTX for that is L1::no_allocate.

/// Without `EvictFirst`, a load brings its whole cache line into L2. Neighbouring tiles that are
/// narrower than a cache line then share one DRAM burst.
template <bool EvictFirst, class Real>
STAGEFFT_INLINE Complex<Real> load_global(long long address) {
  Complex<Real> value;
  if constexpr (EvictFirst) {
    STAGEFFT_PAIR("ld.global.L1::no_allocate", "{%0, %1}, [%2]", STAGEFFT_WRITES, "l"(address));
  } else {
    STAGEFFT_PAIR("ld.global.L2::128B", "{%0, %1}, [%2]", STAGEFFT_WRITES, "l"(address));
  }
  return value;
}

template <bool EvictFirst, class Real>
STAGEFFT_INLINE void store_global(long long address, Complex<Real> value) {
  if constexpr (EvictFirst) {
    STAGEFFT_PAIR("st.global.L1::no_allocate", "[%2], {%0, %1}", STAGEFFT_READS, "l"(address));
  } else {
    STAGEFFT_PAIR("st.global", "[%2], {%0, %1}", STAGEFFT_READS, "l"(address));
  }
}

// load_part and store_part move one real number. They are PTX because NVRTC 13.0 never finishes
// compiling a conditional access through __cvta_global_to_generic.

template <class Real>
STAGEFFT_INLINE Real load_part(long long address) {
  Real value;
  if constexpr (sizeof(Real) == 4) {
    asm volatile("ld.global.f32 %0, [%1];" : "=f"(value) : "l"(address));
  } else {
    asm volatile("ld.global.f64 %0, [%1];" : "=d"(value) : "l"(address));
  }
  return value;
}

STAGEFFT_INLINE void store_part(long long address, float value) {
  asm volatile("st.global.f32 [%1], %0;" ::"f"(value), "l"(address));
}

STAGEFFT_INLINE void store_part(long long address, double value) {
  asm volatile("st.global.f64 [%1], %0;" ::"d"(value), "l"(address));
}

/// `Bytes` is 1, 2 or 4.
template <int Bytes, bool EvictFirst>
STAGEFFT_INLINE unsigned load_word(long long address) {
  unsigned word;
  if constexpr (EvictFirst) {
    asm volatile("ld.global.L1::no_allocate.u%2 %0, [%1];"
                 : "=r"(word)
                 : "l"(address), "n"(8 * Bytes));
  } else {
    asm volatile("ld.global.L2::128B.u%2 %0, [%1];" : "=r"(word) : "l"(address), "n"(8 * Bytes));
  }
  return word;
}

template <int Bytes, bool EvictFirst>
STAGEFFT_INLINE void store_word(long long address, unsigned word) {
  if constexpr (EvictFirst) {
    asm volatile("st.global.L1::no_allocate.u%2 [%1], %0;" ::"r"(word), "l"(address),
                 "n"(8 * Bytes));
  } else {
    asm volatile("st.global.u%2 [%1], %0;" ::"r"(word), "l"(address), "n"(8 * Bytes));
  }
}

STAGEFFT_INLINE void prefetch(long long address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Drops the cache line that starts at this address from L2, without writing it to memory. Its
/// bytes are then undefined.
STAGEFFT_INLINE void discard([[maybe_unused]] long long address) {
#if __CUDA_ARCH__ >= 800
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(address) : "memory");
#endif
}

/// Loads through the read-only cache.
STAGEFFT_INLINE Complex<float> load_table(const Complex<float>* address) {
  const float2 value = __ldg(reinterpret_cast<const float2*>(address));
  return {value.x, value.y};
}

STAGEFFT_INLINE Complex<double> load_table(const Complex<double>* address) {
  const double2 value = __ldg(reinterpret_cast<const double2*>(address));
  return {value.x, value.y};
}

// Counters in global memory, through which joined passes wait for each other.

STAGEFFT_INLINE unsigned fetch_increment(unsigned* counter) { return atomicAdd(counter, 1); }

STAGEFFT_INLINE unsigned load_acquire(const unsigned* counter) {
  unsigned value;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  return value;
}

STAGEFFT_INLINE void increment_release(unsigned* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

}  // namespace stagefft::kernels::block
