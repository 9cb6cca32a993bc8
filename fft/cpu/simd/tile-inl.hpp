// Complex numbers in vectors. Each lane belongs to a line of its own, so arithmetic needs no
// shuffles, and lines cannot affect each other. A Tag is Highway's name for a type of vector.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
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

// A loop is compiled as a whole, with all its pieces inlined. GCC would optimise pieces that must
// be inlined again at each level, which doubles its time. Clang flattens only one level.
#define STAGEFFT_LOOP HWY_NOINLINE HWY_FLATTEN
#if HWY_COMPILER_CLANG
#define STAGEFFT_PIECE HWY_INLINE
#else
#define STAGEFFT_PIECE inline
#endif

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
using RealOf = hn::TFromD<Tag>;
template <class Tag>
inline constexpr int lanes = hn::MaxLanes(Tag{});

/// Hides that a stride is the same in each turn of a loop. The compiler would keep a pointer for
/// each of its multiples, on the stack, and update them all.
STAGEFFT_PIECE std::int64_t opaque(std::int64_t stride) {
  asm volatile("" : "+r"(stride));
  return stride;
}

template <std::size_t Step, class Body, std::size_t... Index>
STAGEFFT_PIECE void unroll(const Body& body, std::index_sequence<Index...> /*indices*/) {
  (body(std::integral_constant<std::size_t, Index * Step>{}), ...);
}

/// Calls `body` with the constants 0, Step and so on below End.
template <std::size_t End, std::size_t Step = 1, class Body>
STAGEFFT_PIECE void unroll(const Body& body) {
  unroll<Step>(body, std::make_index_sequence<End / Step>{});
}

/// One point of each line of a strip.
template <class Tag>
struct Row {
  // An implicit constructor would not be compiled for the target, and on Arm could then not inline
  // those of Highway's vectors.
  STAGEFFT_PIECE Row() {}  // NOLINT(modernize-use-equals-default)
  STAGEFFT_PIECE Row(hn::Vec<Tag> real_parts, hn::Vec<Tag> imag_parts)
      : real(real_parts), imag(imag_parts) {}

  hn::Vec<Tag> real;
  hn::Vec<Tag> imag;

  static STAGEFFT_PIECE Row broadcast(const std::complex<RealOf<Tag>>& value) {
    return {hn::Set(Tag{}, value.real()), hn::Set(Tag{}, value.imag())};
  }
  /// From a vector of real parts, and then one of imaginary parts.
  static STAGEFFT_PIECE Row load(const RealOf<Tag>* aligned) {
    return {hn::Load(Tag{}, aligned), hn::Load(Tag{}, aligned + lanes<Tag>)};
  }
  STAGEFFT_PIECE void store(RealOf<Tag>* aligned) const {
    hn::Store(real, Tag{}, aligned);
    hn::Store(imag, Tag{}, aligned + lanes<Tag>);
  }

  STAGEFFT_PIECE Row operator*(Row other) const {
    return {hn::NegMulAdd(imag, other.imag, hn::Mul(real, other.real)),
            hn::MulAdd(imag, other.real, hn::Mul(real, other.imag))};
  }
  STAGEFFT_PIECE Row operator*(hn::Vec<Tag> factor) const {
    return {hn::Mul(real, factor), hn::Mul(imag, factor)};
  }
};

STAGEFFT_PIECE void report(Ahead* ahead, std::int64_t rows) {
  if (ahead != nullptr) ahead->advance(rows);
}

/// A panel in scratch memory: for each point, a Row of each strip.
template <class Tag>
struct Tile {
  Tile(RealOf<Tag>* memory, std::int64_t strips)
      : data(memory), point_stride(strip_stride * tile_pitch(strips)) {}

  [[nodiscard]] STAGEFFT_PIECE RealOf<Tag>* at(std::int64_t point, std::int64_t strip) const {
    return data + ((point * point_stride) + (strip * strip_stride));
  }
  [[nodiscard]] STAGEFFT_PIECE Row<Tag> load(std::int64_t point, std::int64_t strip) const {
    return Row<Tag>::load(at(point, strip));
  }

  static constexpr std::int64_t strip_stride = 2 * lanes<Tag>;
  RealOf<Tag>* data;
  std::int64_t point_stride;
};

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
