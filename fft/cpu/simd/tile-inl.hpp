// Complex numbers in vectors. Each lane belongs to a line of its own, so arithmetic needs no
// shuffles, and lines cannot affect each other. `Tag` is Highway's descriptor of a vector: its
// element type and its number of lanes.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_TILE) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_TILE
#undef STAGEFFT_CPU_TILE
#else
#define STAGEFFT_CPU_TILE
#endif

#include <complex>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hwy/highway.h>

#include "fft/cpu/simd/kernel.hpp"

// A STAGEFFT_LOOP is compiled as one function, with every STAGEFFT_HELPER that it calls inlined.
// Clang flattens only one level of calls, so there the helpers are forced inline. GCC would
// optimise forced helpers again at each level, which doubles its compile time.
#define STAGEFFT_LOOP HWY_NOINLINE HWY_FLATTEN
#if HWY_COMPILER_CLANG
#define STAGEFFT_HELPER HWY_INLINE
#else
#define STAGEFFT_HELPER inline
#endif

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
using RealOf = hn::TFromD<Tag>;
template <class Tag>
inline constexpr int lanes = hn::MaxLanes(Tag{});

/// Returns the stride, but hides from the compiler that it is the same in each iteration of a loop.
/// The compiler would otherwise keep a pointer for each multiple of it on the stack, and update
/// them all.
STAGEFFT_HELPER std::int64_t opaque(std::int64_t stride) {
  asm volatile("" : "+r"(stride));
  return stride;
}

template <std::size_t Step, class Body, std::size_t... Index>
STAGEFFT_HELPER void unroll(const Body& body, std::index_sequence<Index...> /*indices*/) {
  (body(std::integral_constant<std::size_t, Index * Step>{}), ...);
}

/// Calls `body` with the constants 0, Step and so on below End.
template <std::size_t End, std::size_t Step = 1, class Body>
STAGEFFT_HELPER void unroll(const Body& body) {
  unroll<Step>(body, std::make_index_sequence<End / Step>{});
}

/// A vector of complex numbers, with the real and imaginary parts apart. It holds one point of each
/// line of a strip.
template <class Tag>
struct ComplexVec {
  // An implicit constructor would not be compiled for the instruction set. On Arm it could then not
  // inline the constructors of Highway's vectors.
  STAGEFFT_HELPER ComplexVec() {}  // NOLINT(modernize-use-equals-default)
  STAGEFFT_HELPER ComplexVec(hn::Vec<Tag> real_parts, hn::Vec<Tag> imag_parts)
      : real(real_parts), imag(imag_parts) {}

  hn::Vec<Tag> real;
  hn::Vec<Tag> imag;

  static STAGEFFT_HELPER ComplexVec broadcast(const std::complex<RealOf<Tag>>& value) {
    return {hn::Set(Tag{}, value.real()), hn::Set(Tag{}, value.imag())};
  }
  /// Loads a vector of real parts, and then one of imaginary parts.
  static STAGEFFT_HELPER ComplexVec load(const RealOf<Tag>* aligned) {
    return {hn::Load(Tag{}, aligned), hn::Load(Tag{}, aligned + lanes<Tag>)};
  }
  STAGEFFT_HELPER void store(RealOf<Tag>* aligned) const {
    hn::Store(real, Tag{}, aligned);
    hn::Store(imag, Tag{}, aligned + lanes<Tag>);
  }

  STAGEFFT_HELPER ComplexVec operator+(ComplexVec other) const {
    return {hn::Add(real, other.real), hn::Add(imag, other.imag)};
  }
  STAGEFFT_HELPER ComplexVec operator*(ComplexVec other) const {
    return {hn::NegMulAdd(imag, other.imag, hn::Mul(real, other.real)),
            hn::MulAdd(imag, other.real, hn::Mul(real, other.imag))};
  }
  STAGEFFT_HELPER ComplexVec operator*(hn::Vec<Tag> factor) const {
    return {hn::Mul(real, factor), hn::Mul(imag, factor)};
  }
};

/// Tells the prefetcher, if there is one, that this many more ComplexVecs have been processed.
STAGEFFT_HELPER void report_progress(Prefetcher* prefetcher, std::int64_t work) {
  if (prefetcher != nullptr) prefetcher->advance(work);
}

/// A panel in scratch memory. For each point, it has one ComplexVec for each strip.
template <class Tag>
struct Tile {
  Tile(RealOf<Tag>* memory, std::int64_t strips)
      : data(memory), point_stride(strip_stride * tile_pitch(strips)) {}

  [[nodiscard]] STAGEFFT_HELPER RealOf<Tag>* at(std::int64_t point, std::int64_t strip) const {
    return data + ((point * point_stride) + (strip * strip_stride));
  }
  [[nodiscard]] STAGEFFT_HELPER ComplexVec<Tag> load(std::int64_t point, std::int64_t strip) const {
    return ComplexVec<Tag>::load(at(point, strip));
  }

  static constexpr std::int64_t strip_stride = 2 * lanes<Tag>;
  RealOf<Tag>* data;
  std::int64_t point_stride;
};

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
