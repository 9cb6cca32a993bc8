// Between the user's interleaved parts and Rows. An element's place is a string of bits, some for
// its lane and some for its vector, and one round of shuffles moves one bit from each to the other.
// Those that stay within a *block* of 128 bits are the cheapest.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_SHUFFLES) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_SHUFFLES
#undef STAGEFFT_CPU_SHUFFLES
#else
#define STAGEFFT_CPU_SHUFFLES
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "fft/cpu/simd/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

template <class Tag>
inline constexpr std::size_t block_lanes =
    std::min<std::size_t>(16 / sizeof(RealOf<Tag>), lanes<Tag>);

/// Lane i takes element `Source(i)` of the two vectors, end to end. Highway 1.0 lacks several of
/// these patterns, and the compiler knows the best instructions for them all.
template <class Tag, auto Source, std::size_t... Lane>
STAGEFFT_PIECE hn::Vec<Tag> shuffle(hn::Vec<Tag> first, hn::Vec<Tag> second,
                                    std::index_sequence<Lane...> /*lanes*/) {
  using Raw [[gnu::vector_size(sizeof(first))]] = RealOf<Tag>;
  return __builtin_bit_cast(
      hn::Vec<Tag>, __builtin_shufflevector(__builtin_bit_cast(Raw, first),
                                            __builtin_bit_cast(Raw, second), Source(Lane)...));
}

/// Within each `Run` of lanes, and `Unit` of them at a time, a zip interleaves the lower halves of
/// two vectors and then their upper halves. An unzip undoes that.
template <bool Zip, std::size_t Lanes, std::size_t Unit, std::size_t Run, std::size_t Which>
constexpr std::size_t zipped(std::size_t lane) {
  const std::size_t unit = lane % Run / Unit;
  constexpr std::size_t half = Run / Unit / 2;
  const std::size_t vector = Zip ? unit % 2 : unit / half;
  const std::size_t from = Zip ? (Which * half) + (unit / 2) : (unit % half * 2) + Which;
  return (vector * Lanes) + (lane / Run * Run) + (from * Unit) + (lane % Unit);
}

template <class Tag, std::size_t Count>
struct Vectors {
  // As in Row, Arm needs constructors that are written out, and std::array has none.
  STAGEFFT_PIECE Vectors() {}  // NOLINT(modernize-use-equals-default)
  STAGEFFT_PIECE Vectors(hn::Vec<Tag> first, hn::Vec<Tag> second) : each{first, second} {}

  STAGEFFT_PIECE hn::Vec<Tag>& operator[](std::size_t index) { return each[index]; }
  STAGEFFT_PIECE const hn::Vec<Tag>& operator[](std::size_t index) const { return each[index]; }

  hn::Vec<Tag> each[Count];
};

/// One round for each bit of the vectors' numbers from `Low` up to below `High`, which are powers
/// of two. Zips go from the highest, and unzips from the lowest.
template <class Tag, bool Zip, std::size_t Unit, std::size_t Run, std::size_t Low, std::size_t High,
          std::size_t Count>
STAGEFFT_PIECE void rounds([[maybe_unused]] Vectors<Tag, Count>& vectors) {
  if constexpr (Low < High && Unit < Run) {
    constexpr std::size_t gap = Zip ? High / 2 : Low;
    constexpr std::make_index_sequence<lanes<Tag>> all;
    unroll<Count / 2>([&](auto pair) HWY_ATTR {
      constexpr std::size_t each = (pair / gap * 2 * gap) + (pair % gap);
      const hn::Vec<Tag> first = vectors[each];
      const hn::Vec<Tag> second = vectors[each + gap];
      vectors[each] = shuffle<Tag, zipped<Zip, lanes<Tag>, Unit, Run, 0>>(first, second, all);
      vectors[each + gap] = shuffle<Tag, zipped<Zip, lanes<Tag>, Unit, Run, 1>>(first, second, all);
    });
    rounds<Tag, Zip, Unit, Run, Zip ? Low : 2 * Low, Zip ? High / 2 : High>(vectors);
  }
}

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

/// From a vector with line i in lane i to the order of a Row, and back.
template <class Tag>
STAGEFFT_PIECE hn::Vec<Tag> to_row_order(hn::Vec<Tag> vector) {
  return shuffle<Tag, line_of<Tag>>(vector, vector, std::make_index_sequence<lanes<Tag>>{});
}
template <class Tag>
STAGEFFT_PIECE hn::Vec<Tag> to_line_order(hn::Vec<Tag> vector) {
  return shuffle<Tag, lane_of<Tag>>(vector, vector, std::make_index_sequence<lanes<Tag>>{});
}

/// From `Count / 2` points of each line of a strip, one line after another, to their Rows.
template <class Tag, std::size_t Count>
STAGEFFT_PIECE void from_lines(Vectors<Tag, Count>& vectors) {
  constexpr std::size_t block = block_lanes<Tag>;
  if constexpr (Count == lanes<Tag>) {
    const Vectors<Tag, Count> lines = vectors;
    unroll<Count>([&](auto lane) HWY_ATTR {
      constexpr std::size_t line = line_of<Tag>(lane);
      vectors[lane] = lines[line];
    });
    rounds<Tag, true, 1, block, 1, block>(vectors);
    rounds<Tag, false, block, Count, block, Count>(vectors);
  } else {
    rounds<Tag, false, 1, lanes<Tag>, 1, Count>(vectors);
    for (hn::Vec<Tag>& vector : vectors.each) vector = to_row_order<Tag>(vector);
  }
}

template <class Tag, std::size_t Count>
STAGEFFT_PIECE void to_lines(Vectors<Tag, Count>& vectors) {
  constexpr std::size_t block = block_lanes<Tag>;
  if constexpr (Count == lanes<Tag>) {
    rounds<Tag, true, 1, block, 1, block>(vectors);
    rounds<Tag, false, block, Count, block, Count>(vectors);
    const Vectors<Tag, Count> lines = vectors;
    unroll<Count>([&](auto lane) HWY_ATTR {
      constexpr std::size_t line = line_of<Tag>(lane);
      vectors[line] = lines[lane];
    });
  } else {
    for (hn::Vec<Tag>& vector : vectors.each) vector = to_line_order<Tag>(vector);
    rounds<Tag, true, 1, lanes<Tag>, 1, Count>(vectors);
  }
}

template <class Real>
struct Spaced {
  STAGEFFT_PIECE Real* operator[](std::size_t index) const {
    return first + (static_cast<std::int64_t>(index) * stride);
  }

  Real* first;
  std::int64_t stride;
};

/// Whether stores `across` these lines, or along them, write whole cache lines one at a time.
template <class Tag>
STAGEFFT_PIECE bool can_stream(const Panel<RealOf<Tag>>& panel, bool across) {
  if (!panel.traffic.streams) return false;
  const Lines<RealOf<Tag>>& target = panel.target;
  constexpr std::int64_t line = tile_alignment / sizeof(RealOf<Tag>);
  const std::int64_t strides =
      target.strip_stride | (across ? target.point_stride : target.line_stride);
  return (across ? 2 : 1) * lanes<Tag> >= line && strides % line == 0 &&
         reinterpret_cast<std::uintptr_t>(target.data) % tile_alignment == 0;
}

/// If they `stream`, their addresses are aligned, and they bypass the caches.
template <class Tag, std::size_t Count>
STAGEFFT_PIECE void store_vectors(const Vectors<Tag, Count>& vectors, Spaced<RealOf<Tag>> address,
                                  bool stream) {
  if (HWY_UNLIKELY(stream)) {
    unroll<Count>([&](auto each) HWY_ATTR { hn::Stream(vectors[each], Tag{}, address[each]); });
  } else {
    unroll<Count>([&](auto each) HWY_ATTR { hn::StoreU(vectors[each], Tag{}, address[each]); });
  }
}

/// From neighbouring complex numbers, one for each line.
template <class Tag>
STAGEFFT_PIECE Row<Tag> load_interleaved(const RealOf<Tag>* address) {
  Vectors<Tag, 2> parts{hn::LoadU(Tag{}, address), hn::LoadU(Tag{}, address + lanes<Tag>)};
  rounds<Tag, false, 1, block_lanes<Tag>, 1, 2>(parts);
  return {parts[0], parts[1]};
}

template <class Tag>
STAGEFFT_PIECE void store_interleaved(Row<Tag> row, RealOf<Tag>* address, bool stream = false) {
  Vectors<Tag, 2> parts{row.real, row.imag};
  rounds<Tag, true, 1, block_lanes<Tag>, 1, 2>(parts);
  store_vectors<Tag>(parts, {address, lanes<Tag>}, stream);
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
