// Shuffles between the user's layout, in which real and imaginary parts alternate, and ComplexVecs.
// Think of an element's position in a set of vectors as a binary number, in which some bits give
// its lane and the others its vector. One round of shuffles moves one bit from each of the two to
// the other. Shuffles that stay within 128 bits are the cheapest.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_SHUFFLES) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_SHUFFLES
#undef STAGEFFT_CPU_SHUFFLES
#else
#define STAGEFFT_CPU_SHUFFLES
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "fft/cpu/simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

template <class Tag>
inline constexpr std::size_t lanes_in_128_bits =
    std::min<std::size_t>(16 / sizeof(RealOf<Tag>), lanes<Tag>);

/// Lane i of the result is element `Source(i)` of the two vectors laid end to end. This uses a
/// builtin because Highway 1.0 lacks several of the patterns, and the compiler knows the best
/// instructions for them all.
template <class Tag, auto Source, std::size_t... Lane>
STAGEFFT_HELPER hn::Vec<Tag> shuffle(hn::Vec<Tag> first, hn::Vec<Tag> second,
                                     std::index_sequence<Lane...> /*lanes*/) {
  using Raw [[gnu::vector_size(sizeof(first))]] = RealOf<Tag>;
  return __builtin_bit_cast(
      hn::Vec<Tag>, __builtin_shufflevector(__builtin_bit_cast(Raw, first),
                                            __builtin_bit_cast(Raw, second), Source(Lane)...));
}

/// The pattern for `shuffle` that gives result number `Which` of a zip or an unzip. A zip turns the
/// vectors (a0 a1 a2 a3) and (b0 b1 b2 b3) into (a0 b0 a1 b1) and (a2 b2 a3 b3), and an unzip
/// undoes that. Each of these items is `Unit` lanes, and each `Run` of lanes is zipped separately.
template <bool Zip, std::size_t Lanes, std::size_t Unit, std::size_t Run, std::size_t Which>
constexpr std::size_t zip_source(std::size_t lane) {
  const std::size_t unit = lane % Run / Unit;
  constexpr std::size_t half = Run / Unit / 2;
  const std::size_t vector = Zip ? unit % 2 : unit / half;
  const std::size_t from = Zip ? (Which * half) + (unit / 2) : (unit % half * 2) + Which;
  return (vector * Lanes) + (lane / Run * Run) + (from * Unit) + (lane % Unit);
}

template <class Tag, std::size_t Count>
struct Vectors {
  // As in ComplexVec, Arm needs constructors that are written out, so std::array will not do.
  STAGEFFT_HELPER Vectors() {}  // NOLINT(modernize-use-equals-default)
  STAGEFFT_HELPER Vectors(hn::Vec<Tag> first, hn::Vec<Tag> second) : each{first, second} {}

  STAGEFFT_HELPER hn::Vec<Tag>& operator[](std::size_t index) { return each[index]; }
  STAGEFFT_HELPER const hn::Vec<Tag>& operator[](std::size_t index) const { return each[index]; }

  hn::Vec<Tag> each[Count];
};

/// Does a round of shuffles for each power of two `gap` in [Low, High). A round zips or unzips
/// every pair of vectors whose numbers differ only in the bit `gap`. Zips start from the largest
/// gap, and unzips from the smallest.
template <class Tag, bool Zip, std::size_t Unit, std::size_t Run, std::size_t Low, std::size_t High,
          std::size_t Count>
STAGEFFT_HELPER void zip_rounds([[maybe_unused]] Vectors<Tag, Count>& vectors) {
  if constexpr (Low < High && Unit < Run) {
    constexpr std::size_t gap = Zip ? High / 2 : Low;
    constexpr std::make_index_sequence<lanes<Tag>> all;
    unroll<Count / 2>([&](auto pair) HWY_ATTR {
      constexpr std::size_t each = (pair / gap * 2 * gap) + (pair % gap);
      const hn::Vec<Tag> first = vectors[each];
      const hn::Vec<Tag> second = vectors[each + gap];
      vectors[each] = shuffle<Tag, zip_source<Zip, lanes<Tag>, Unit, Run, 0>>(first, second, all);
      vectors[each + gap] =
          shuffle<Tag, zip_source<Zip, lanes<Tag>, Unit, Run, 1>>(first, second, all);
    });
    zip_rounds<Tag, Zip, Unit, Run, Zip ? Low : 2 * Low, Zip ? High / 2 : High>(vectors);
  }
}

/// The line of a strip that a lane holds, and the reverse.
template <class Tag>
constexpr std::size_t line_of(std::size_t lane) {
  return line_in_lane<RealOf<Tag>>(static_cast<int>(lane), lanes<Tag>);
}
template <class Tag>
constexpr std::size_t lane_of(std::size_t line) {
  std::size_t lane = 0;
  while (line_of<Tag>(lane) != line) ++lane;
  return lane;
}

/// These convert from a vector with line i in lane i to the order of `line_in_lane`, and back.
template <class Tag>
STAGEFFT_HELPER hn::Vec<Tag> to_lane_order(hn::Vec<Tag> vector) {
  return shuffle<Tag, line_of<Tag>>(vector, vector, std::make_index_sequence<lanes<Tag>>{});
}
template <class Tag>
STAGEFFT_HELPER hn::Vec<Tag> to_line_order(hn::Vec<Tag> vector) {
  return shuffle<Tag, lane_of<Tag>>(vector, vector, std::make_index_sequence<lanes<Tag>>{});
}

/// Vector i takes the value of vector `Source(i)`.
template <class Tag, auto Source, std::size_t Count>
STAGEFFT_HELPER void reorder(Vectors<Tag, Count>& vectors) {
  const Vectors<Tag, Count> before = vectors;
  unroll<Count>([&](auto each) HWY_ATTR {
    constexpr std::size_t source = Source(each);
    vectors[each] = before[source];
  });
}

/// Transposes `Count / 2` points of each line of a strip, between two layouts. In memory's layout,
/// the vectors hold one line after another. In the other, they are the real parts and then the
/// imaginary parts of each point, as ComplexVecs.
template <class Tag, bool FromMemory, std::size_t Count>
STAGEFFT_HELPER void transpose(Vectors<Tag, Count>& vectors) {
  constexpr std::size_t narrow = lanes_in_128_bits<Tag>;
  if constexpr (Count == lanes<Tag>) {
    if constexpr (FromMemory) reorder<Tag, line_of<Tag>>(vectors);
    zip_rounds<Tag, true, 1, narrow, 1, narrow>(vectors);
    zip_rounds<Tag, false, narrow, Count, narrow, Count>(vectors);
    if constexpr (!FromMemory) reorder<Tag, lane_of<Tag>>(vectors);
  } else if constexpr (FromMemory) {
    zip_rounds<Tag, false, 1, lanes<Tag>, 1, Count>(vectors);
    for (hn::Vec<Tag>& vector : vectors.each) vector = to_lane_order<Tag>(vector);
  } else {
    for (hn::Vec<Tag>& vector : vectors.each) vector = to_line_order<Tag>(vector);
    zip_rounds<Tag, true, 1, lanes<Tag>, 1, Count>(vectors);
  }
}

/// The addresses first, first + stride and so on.
template <class Real>
struct Strided {
  STAGEFFT_HELPER Real* operator[](std::size_t index) const {
    return first + (static_cast<std::int64_t>(index) * stride);
  }

  Real* first;
  std::int64_t stride;
};

/// Whether to use non-temporal stores for the panel's target, when vectors run `across` its lines
/// or else along them. The hints must allow it, and the stores must fill one whole cache line at a
/// time.
template <class Tag>
STAGEFFT_HELPER bool use_non_temporal(const Panel<RealOf<Tag>>& panel, bool across) {
  if (!panel.hints.non_temporal || panel.width < lanes<Tag>) return false;
  const Lines<RealOf<Tag>>& target = panel.target;
  constexpr std::int64_t cache_line = cache_line_bytes / sizeof(RealOf<Tag>);
  const std::int64_t strides =
      target.strip_stride | (across ? target.point_stride : target.line_stride);
  return (across ? 2 : 1) * lanes<Tag> >= cache_line && strides % cache_line == 0 &&
         reinterpret_cast<std::uintptr_t>(target.data) % cache_line_bytes == 0;
}

/// Non-temporal stores need aligned addresses.
template <class Tag, std::size_t Count>
STAGEFFT_HELPER void store_vectors(const Vectors<Tag, Count>& vectors, Strided<RealOf<Tag>> address,
                                   bool non_temporal) {
  if (HWY_UNLIKELY(non_temporal)) {
    unroll<Count>([&](auto each) HWY_ATTR { hn::Stream(vectors[each], Tag{}, address[each]); });
  } else {
    unroll<Count>([&](auto each) HWY_ATTR { hn::StoreU(vectors[each], Tag{}, address[each]); });
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
