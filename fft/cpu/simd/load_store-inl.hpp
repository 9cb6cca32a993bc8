// Moves a panel between memory and its tile, for the layouts that the steps cannot load or store
// themselves.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_LOAD_STORE) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_LOAD_STORE
#undef STAGEFFT_CPU_LOAD_STORE
#else
#define STAGEFFT_CPU_LOAD_STORE
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "fft/cpu/simd/kernel.hpp"
#include "fft/cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// How a strip's points can be moved between memory and vectors.
enum class Access : std::uint8_t {
  across,        ///< neighbouring lines are neighbours in memory, as columns are
  across_parts,  ///< the same, but real and imaginary parts are in separate runs
  along,         ///< each line is contiguous, so squares are transposed in registers
  dense,         ///< lines are shorter than a vector, and have no gaps between them
  by_element,    ///< anything else, which is moved one number at a time
};

/// The fastest access to strips of `width` lines, each of `points` points.
template <class Tag, class Element>
STAGEFFT_HELPER Access access_for(const Lines<Element>& lines, std::int64_t width,
                                  std::int64_t points) {
  const bool full = width == lanes<Tag>;
  const auto are_neighbours = [&](std::int64_t stride) {
    return (full || has_masks<Tag>) && (lines.line_stride == stride || width == 1);
  };
  if (lines.part_stride != 1) {
    const bool across = are_neighbours(1) && lines.part_stride != real_parts_only;
    return across ? Access::across_parts : Access::by_element;
  }
  if (are_neighbours(2)) return Access::across;
  if (lines.point_stride != 2) return Access::by_element;
  if (2 * points >= lanes<Tag>) return Access::along;
  const bool dense = full && lines.line_stride == 2 * points && (points == 2 || points == 4);
  return dense ? Access::dense : Access::by_element;
}

/// Copies one point of `width` lines to `to`, which is aligned and laid out as a ComplexVec. Any
/// lanes that are left over repeat the first line.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER void gather(const Real* from, const Lines<const Real>& lines, std::int64_t width,
                            Real* to) {
  static constexpr auto lane = [] {
    std::array<std::uint8_t, lanes<Tag>> table{};
    for (std::size_t line = 0; line < table.size(); ++line)
      table[line] = static_cast<std::uint8_t>(lane_of<Tag>(line));
    return table;
  }();
  const std::int64_t part = lines.part_stride;
  ComplexVec<Tag>::broadcast({from[0], part == real_parts_only ? 0 : from[part]}).store(to);
  for (std::int64_t line = 1; line < std::min<std::int64_t>(width, lanes<Tag>); ++line) {
    from += lines.line_stride;
    Real* real = to + lane[line];
    real[0] = from[0];
    if (part != real_parts_only) real[lanes<Tag>] = from[part];
  }
}

/// Stores one point of `width` lines.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER void scatter(ComplexVec<Tag> value, Real* to, const Lines<Real>& lines,
                             std::int64_t width) {
  alignas(cache_line_bytes) std::array<Real, 2 * lanes<Tag>> pairs;
  store_interleaved(AllLanes<Tag>(), value, pairs.data());
  const std::int64_t part = lines.part_stride;
  for (const Real* pair = pairs.data(); width-- > 0; pair += 2, to += lines.line_stride) {
    if (part == 1) {
      std::memcpy(to, pair, 2 * sizeof(Real));
    } else {
      to[0] = pair[0];
      if (part != real_parts_only) to[part] = pair[1];
    }
  }
}

// A strip's results are multiplied by factors as they are stored. The two kinds below give the
// factor for a point with `load(point)`.

template <class Tag>
struct ScaleFactors {
  STAGEFFT_HELPER ScaleFactors(const Pass<RealOf<Tag>>& pass, const Panel<RealOf<Tag>>& /*panel*/,
                               std::int64_t /*strip*/)
      : scale(pass.scale) {}
  [[nodiscard]] STAGEFFT_HELPER hn::Vec<Tag> load(std::size_t /*point*/) const {
    return hn::Set(Tag{}, scale);
  }

  RealOf<Tag> scale;
};

/// Without `WithRatios`, the strip must lie within the table of the Twiddles.
template <class Tag, bool WithRatios = true>
struct TwiddleFactors {
  STAGEFFT_HELPER TwiddleFactors(const Twiddles<RealOf<Tag>>& twiddles, std::int64_t strip)
      : roots(twiddles.of(strip)) {}
  STAGEFFT_HELPER TwiddleFactors(const Pass<RealOf<Tag>>& pass, const Panel<RealOf<Tag>>& panel,
                                 std::int64_t strip)
      : TwiddleFactors(*pass.twiddles, panel.twiddle_index + (panel.same_twiddles ? 0 : strip)) {}
  [[nodiscard]] STAGEFFT_HELPER ComplexVec<Tag> load(std::size_t point) const {
    const ComplexVec<Tag> entry = ComplexVec<Tag>::load(roots.table + (point * 2 * lanes<Tag>));
    return WithRatios ? entry * ComplexVec<Tag>::broadcast(roots.ratios[point]) : entry;
  }

  typename Twiddles<RealOf<Tag>>::Strip roots;
};

/// A *square* is `Count` vectors that are transposed together, and holds `Count / 2` points of each
/// line of a strip. Each vector is part of one line, or with Access::dense it is several whole
/// lines. This is the distance in memory from one vector to the next.
template <class Tag, std::size_t Count, class Element>
STAGEFFT_HELPER std::int64_t square_stride(const Lines<Element>& lines) {
  return Count == lanes<Tag> ? lines.line_stride : lanes<Tag>;
}

/// Loads a square, and calls `points.store(first + i, value)` for each of its points i. Only
/// the first `width` vectors are in memory.
template <class Tag, std::size_t Count, class Points>
STAGEFFT_HELPER void load_square(Strided<const RealOf<Tag>> address, Points& points,
                                 std::size_t first, std::size_t width = Count) {
  Vectors<Tag, Count> vectors;
  unroll<Count>([&](auto each) HWY_ATTR {
    vectors[each] = each < width ? hn::LoadU(Tag{}, address[each]) : hn::Zero(Tag{});
  });
  transpose<Tag, /*FromMemory=*/true>(vectors);
  unroll<Count / 2>([&](auto each) HWY_ATTR {
    points.store(first + each, {vectors[2 * each], vectors[(2 * each) + 1]});
  });
}

/// Stores a square whose point i is `points.load(first + i)` times `factors.load(first + i)`.
template <class Tag, std::size_t Count, class Points, class Factors>
STAGEFFT_HELPER void store_square(const Points& points, std::size_t first, const Factors& factors,
                                  Strided<RealOf<Tag>> address, bool non_temporal,
                                  std::size_t width = Count) {
  Vectors<Tag, Count> vectors;
  unroll<Count / 2>([&](auto each) HWY_ATTR {
    const ComplexVec<Tag> value = points.load(first + each) * factors.load(first + each);
    vectors[2 * each] = value.real;
    vectors[(2 * each) + 1] = value.imag;
  });
  transpose<Tag, /*FromMemory=*/false>(vectors);
  if (width == Count) return store_vectors<Tag>(vectors, address, non_temporal);
  unroll<Count>([&](auto each) HWY_ATTR {
    if (each < width) hn::StoreU(vectors[each], Tag{}, address[each]);
  });
}

/// One strip of a tile. It stores inputs in digit-reversed order, and loads results in natural
/// order.
template <class Tag>
struct TileStrip {
  [[nodiscard]] STAGEFFT_HELPER ComplexVec<Tag> load(std::size_t point) const {
    return ComplexVec<Tag>::load(address[point]);
  }
  STAGEFFT_HELPER void store(std::size_t point, ComplexVec<Tag> value) const {
    value.store(address[digit_reversed[point]]);
  }

  Strided<RealOf<Tag>> address;
  const std::int32_t* digit_reversed = nullptr;
};

/// Unless they are `Full`, the strips have fewer lines than lanes.
template <class Tag, std::size_t Count, bool Full = true, class Real = RealOf<Tag>>
STAGEFFT_LOOP void load_squares(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile) {
  const auto points = static_cast<std::size_t>(pass.points);
  const std::int64_t stride = square_stride<Tag, Count>(panel.source);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    const TileStrip<Tag> in_tile{{tile.at(0, strip), tile.point_stride},
                                 pass.digit_reversed.data()};
    const Real* lines = panel.source.at(0, strip);
    for (std::size_t next = 0; next < points; next += Count / 2) {
      const std::size_t point = std::min(next, points - (Count / 2));  // the last may overlap
      report_progress(panel.hints.prefetcher, Count / 2);
      load_square<Tag, Count>({lines + (2 * point), opaque(stride)}, in_tile, point,
                              Full ? Count : panel.width);
    }
  }
}

/// Fills the tile from the panel's source, in digit-reversed order.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER void load_tile(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                               Access access) {
  if constexpr (lanes<Tag> > 1) {
    if (access == Access::along) {
      return (panel.width == lanes<Tag> ? load_squares<Tag, lanes<Tag>>
                                        : load_squares<Tag, lanes<Tag>, false>)(pass, panel, tile);
    }
  }
  if constexpr (lanes<Tag> > 4) {
    if (access == Access::dense) {
      return (pass.points == 2 ? load_squares<Tag, 4>(pass, panel, tile)
                               : load_squares<Tag, 8>(pass, panel, tile));
    }
  }
  const Lines<const Real> lines = panel.source;
  const StripLanes<Tag> used(panel.width);
  for (std::int64_t point = 0; point < pass.points; ++point) {
    for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
      const Real* from = lines.at(point, strip);
      Real* to = tile.at(pass.digit_reversed[point], strip);
      if (access == Access::across) {
        load_interleaved(used, from).store(to);
      } else if (access == Access::across_parts) {
        ComplexVec<Tag>{to_lane_order<Tag>(used.load(from)),
                        to_lane_order<Tag>(used.load(from + lines.part_stride))}
            .store(to);
      } else {
        gather<Tag>(from, lines, panel.width, to);
      }
    }
  }
}

/// Stores the first `count` points. If they do not make whole squares, the last one overlaps.
template <class Tag, std::size_t Count, class Factors, bool Full = true, class Real = RealOf<Tag>>
STAGEFFT_LOOP void store_squares(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                                 std::int64_t count) {
  const auto points = static_cast<std::size_t>(count);
  const std::int64_t stride = square_stride<Tag, Count>(panel.target);
  const bool non_temporal = use_non_temporal<Tag>(panel, false);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    const Factors factors(pass, panel, strip);
    Real* lines = panel.target.at(0, strip);
    for (std::size_t next = 0; next < points; next += Count / 2) {
      const std::size_t point = std::min(next, points - (Count / 2));
      const TileStrip<Tag> in_tile{{tile.at(0, strip), opaque(tile.point_stride)}};
      report_progress(panel.hints.prefetcher, Count / 2);
      store_square<Tag, Count>(in_tile, point, factors, {lines + (2 * point), opaque(stride)},
                               non_temporal && point == next, Full ? Count : panel.width);
    }
  }
}

/// Stores the points from `first` on, one at a time.
template <class Tag, class Factors, class Real = RealOf<Tag>>
STAGEFFT_HELPER void store_points(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                                  Access access, std::int64_t first) {
  const Lines<Real> lines = panel.target;
  const std::int64_t points = pass.results();
  const StripLanes<Tag> used(panel.width);
  for (std::int64_t point = first; point < points; ++point) {
    for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
      const ComplexVec<Tag> value =
          tile.load(point, strip) * Factors(pass, panel, strip).load(point);
      Real* to = lines.at(point, strip);
      if (access == Access::across) {
        store_interleaved(used, value, to);
      } else if (access == Access::across_parts) {
        used.store(to_line_order<Tag>(value.real), to);
        used.store(to_line_order<Tag>(value.imag), to + lines.part_stride);
      } else {
        scatter(value, to, lines, panel.width);
      }
    }
  }
}

/// Stores the tile to the panel's target, times the twiddles or the scale.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER void store_tile(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                                Access access) {
  if (pass.twiddles) {  // the target is FourStep's intermediate, whose lines are contiguous
    if constexpr (lanes<Tag> > 1) {
      store_squares<Tag, lanes<Tag>, TwiddleFactors<Tag>>(pass, panel, tile, pass.points);
    } else {
      store_points<Tag, TwiddleFactors<Tag>>(pass, panel, tile, access, 0);
    }
    return;
  }
  std::int64_t stored = 0;
  if constexpr (lanes<Tag> > 1) {
    if (access == Access::along) {
      // One point that is left over is quicker by itself than in a square.
      stored = pass.results() - int{pass.results() % (lanes<Tag> / 2) == 1};
      (panel.width == lanes<Tag>
           ? store_squares<Tag, lanes<Tag>, ScaleFactors<Tag>>
           : store_squares<Tag, lanes<Tag>, ScaleFactors<Tag>, false>)(pass, panel, tile, stored);
    }
  }
  if constexpr (lanes<Tag> > 4) {
    if (access == Access::dense) {
      stored = pass.results();
      (stored == 2 ? store_squares<Tag, 4, ScaleFactors<Tag>>
                   : store_squares<Tag, 8, ScaleFactors<Tag>>)(pass, panel, tile, stored);
    }
  }
  store_points<Tag, ScaleFactors<Tag>>(pass, panel, tile, access, stored);
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
