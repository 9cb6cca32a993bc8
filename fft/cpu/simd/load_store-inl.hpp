// Moves a panel between memory and its tile, where the steps cannot.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_MOVES) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_MOVES
#undef STAGEFFT_CPU_MOVES
#else
#define STAGEFFT_CPU_MOVES
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "fft/cpu/simd/kernel.hpp"
#include "fft/cpu/simd/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

enum class Access : std::uint8_t {
  across,        ///< a Row is contiguous in memory, with its parts interleaved
  across_parts,  ///< its real parts are contiguous, and so are its imaginary parts
  along,         ///< each line is contiguous, so squares are transposed in registers
  dense,         ///< lines are shorter than a vector, and follow each other
  by_element,
};

template <class Tag, class Element>
STAGEFFT_PIECE Access access(const Lines<Element>& lines, std::int64_t width, std::int64_t points) {
  const bool full = width == lanes<Tag>;
  if (lines.part_stride != 1) {
    const bool across = full && lines.line_stride == 1 && lines.part_stride != real_parts_only;
    return across ? Access::across_parts : Access::by_element;
  }
  if (full && (lines.line_stride == 2 || lanes<Tag> == 1)) return Access::across;
  if (!full || lines.point_stride != 2) return Access::by_element;
  if (2 * points >= lanes<Tag>) return Access::along;
  const bool dense = lines.line_stride == 2 * points && (points == 2 || points == 4);
  return dense ? Access::dense : Access::by_element;
}

/// Fills a Row in aligned memory from `width` lines. Its other lanes repeat the first.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_PIECE void gather(const Real* from, const Lines<const Real>& lines, std::int64_t width,
                           Real* row) {
  static constexpr auto lane = [] {
    std::array<std::uint8_t, lanes<Tag>> table{};
    for (std::size_t line = 0; line < table.size(); ++line)
      table[line] = static_cast<std::uint8_t>(lane_of<Tag>(line));
    return table;
  }();
  const std::int64_t part = lines.part_stride;
  Row<Tag>::broadcast({from[0], part == real_parts_only ? 0 : from[part]}).store(row);
  for (std::int64_t line = 1; line < std::min<std::int64_t>(width, lanes<Tag>); ++line) {
    from += lines.line_stride;
    Real* real = row + lane[line];
    real[0] = from[0];
    if (part != real_parts_only) real[lanes<Tag>] = from[part];
  }
}

template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_PIECE void scatter(Row<Tag> row, Real* to, const Lines<Real>& lines, std::int64_t width) {
  alignas(tile_alignment) std::array<Real, 2 * lanes<Tag>> pairs;
  store_interleaved(row, pairs.data());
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

// The factors of a strip's results.

template <class Tag>
struct Scale {
  STAGEFFT_PIECE Scale(const Pass<RealOf<Tag>>& pass, const Panel<RealOf<Tag>>& /*panel*/,
                       std::int64_t /*strip*/)
      : scale(pass.scale) {}
  [[nodiscard]] STAGEFFT_PIECE hn::Vec<Tag> load(std::size_t /*point*/) const {
    return hn::Set(Tag{}, scale);
  }

  RealOf<Tag> scale;
};

/// Without `Far`, the strip must be among the first.
template <class Tag, bool Far = true>
struct Twiddle {
  STAGEFFT_PIECE Twiddle(const Twiddles<RealOf<Tag>>& twiddles, std::int64_t strip)
      : roots(twiddles.of(strip)) {}
  STAGEFFT_PIECE Twiddle(const Pass<RealOf<Tag>>& pass, const Panel<RealOf<Tag>>& panel,
                         std::int64_t strip)
      : Twiddle(*pass.twiddles, panel.position + (panel.one_position ? 0 : strip)) {}
  [[nodiscard]] STAGEFFT_PIECE Row<Tag> load(std::size_t point) const {
    const Row<Tag> near = Row<Tag>::load(roots.near + (point * 2 * lanes<Tag>));
    return Far ? near * Row<Tag>::broadcast(roots.far[point]) : near;
  }

  typename Twiddles<RealOf<Tag>>::Strip roots;
};

/// Between the vectors of a *square*: `Count / 2` points of each line of a strip.
template <class Tag, std::size_t Count, class Element>
STAGEFFT_PIECE std::int64_t spacing(const Lines<Element>& lines) {
  return Count == lanes<Tag> ? lines.line_stride : lanes<Tag>;
}

/// Calls `rows.store(first + i, row)` for each of a square's points.
template <class Tag, std::size_t Count, class Rows>
STAGEFFT_PIECE void load_square(Spaced<const RealOf<Tag>> address, Rows& rows, std::size_t first) {
  Vectors<Tag, Count> vectors;
  unroll<Count>([&](auto each) HWY_ATTR { vectors[each] = hn::LoadU(Tag{}, address[each]); });
  from_lines<Tag>(vectors);
  unroll<Count / 2>([&](auto each) HWY_ATTR {
    rows.store(first + each, {vectors[2 * each], vectors[(2 * each) + 1]});
  });
}

/// The same with `rows.load(first + i)`, times `factors`.
template <class Tag, std::size_t Count, class Rows, class Factors>
STAGEFFT_PIECE void store_square(const Rows& rows, std::size_t first, const Factors& factors,
                                 Spaced<RealOf<Tag>> address, bool stream) {
  Vectors<Tag, Count> vectors;
  unroll<Count / 2>([&](auto each) HWY_ATTR {
    const Row<Tag> row = rows.load(first + each) * factors.load(first + each);
    vectors[2 * each] = row.real;
    vectors[(2 * each) + 1] = row.imag;
  });
  to_lines<Tag>(vectors);
  store_vectors<Tag>(vectors, address, stream);
}

/// One strip of a tile. Points are stored in their places, and loaded in order.
template <class Tag>
struct TileStrip {
  [[nodiscard]] STAGEFFT_PIECE Row<Tag> load(std::size_t point) const {
    return Row<Tag>::load(rows[point]);
  }
  STAGEFFT_PIECE void store(std::size_t point, Row<Tag> row) const {
    row.store(rows[places[point]]);
  }

  Spaced<RealOf<Tag>> rows;
  const std::int32_t* places = nullptr;
};

template <class Tag, std::size_t Count, class Real = RealOf<Tag>>
STAGEFFT_LOOP void load_squares(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile) {
  const auto points = static_cast<std::size_t>(pass.points);
  const std::int64_t stride = spacing<Tag, Count>(panel.source);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    const TileStrip<Tag> rows{{tile.at(0, strip), tile.point_stride}, pass.places.data()};
    const Real* lines = panel.source.at(0, strip);
    for (std::size_t point = 0; point < points; point += Count / 2) {
      report(panel.traffic.ahead, Count / 2);
      load_square<Tag, Count>({lines + (2 * point), opaque(stride)}, rows, point);
    }
  }
}

/// Each point goes to its place in the tile.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_PIECE void load(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                         Access access) {
  if constexpr (lanes<Tag> > 1) {
    if (access == Access::along) return load_squares<Tag, lanes<Tag>>(pass, panel, tile);
  }
  if constexpr (lanes<Tag> > 4) {
    if (access == Access::dense) {
      return (pass.points == 2 ? load_squares<Tag, 4>(pass, panel, tile)
                               : load_squares<Tag, 8>(pass, panel, tile));
    }
  }
  const Lines<const Real> lines = panel.source;
  for (std::int64_t point = 0; point < pass.points; ++point) {
    for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
      const Real* from = lines.at(point, strip);
      Real* to = tile.at(pass.places[point], strip);
      if (access == Access::across) {
        load_interleaved<Tag>(from).store(to);
      } else if (access == Access::across_parts) {
        Row<Tag>{to_row_order<Tag>(hn::LoadU(Tag{}, from)),
                 to_row_order<Tag>(hn::LoadU(Tag{}, from + lines.part_stride))}
            .store(to);
      } else {
        gather<Tag>(from, lines, panel.width, to);
      }
    }
  }
}

/// Returns how many points whole squares cover.
template <class Tag, std::size_t Count, class Factors, class Real = RealOf<Tag>>
STAGEFFT_LOOP std::int64_t store_squares(const Pass<Real>& pass, const Panel<Real>& panel,
                                         Tile<Tag> tile) {
  const auto points = static_cast<std::size_t>(pass.results()) / (Count / 2) * (Count / 2);
  const std::int64_t stride = spacing<Tag, Count>(panel.target);
  const bool stream = can_stream<Tag>(panel, false);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    const Factors factors(pass, panel, strip);
    Real* lines = panel.target.at(0, strip);
    for (std::size_t point = 0; point < points; point += Count / 2) {
      const TileStrip<Tag> rows{{tile.at(0, strip), opaque(tile.point_stride)}};
      report(panel.traffic.ahead, Count / 2);
      store_square<Tag, Count>(rows, point, factors, {lines + (2 * point), opaque(stride)}, stream);
    }
  }
  return static_cast<std::int64_t>(points);
}

/// The points from `first` on, a Row at a time.
template <class Tag, class Factors, class Real = RealOf<Tag>>
STAGEFFT_PIECE void store_rows(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                               Access access, std::int64_t first) {
  const Lines<Real> lines = panel.target;
  const std::int64_t points = pass.results();
  for (std::int64_t point = first; point < points; ++point) {
    for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
      const Row<Tag> row = tile.load(point, strip) * Factors(pass, panel, strip).load(point);
      Real* to = lines.at(point, strip);
      if (access == Access::across) {
        store_interleaved(row, to);
      } else if (access == Access::across_parts) {
        hn::StoreU(to_line_order<Tag>(row.real), Tag{}, to);
        hn::StoreU(to_line_order<Tag>(row.imag), Tag{}, to + lines.part_stride);
      } else {
        scatter(row, to, lines, panel.width);
      }
    }
  }
}

template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_PIECE void store(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                          Access access) {
  if (pass.twiddles) {  // the target is the middle, whose lines are contiguous
    if constexpr (lanes<Tag> > 1) {
      store_squares<Tag, lanes<Tag>, Twiddle<Tag>>(pass, panel, tile);
    } else {
      store_rows<Tag, Twiddle<Tag>>(pass, panel, tile, access, 0);
    }
    return;
  }
  std::int64_t stored = 0;
  if constexpr (lanes<Tag> > 1) {
    if (access == Access::along)
      stored = store_squares<Tag, lanes<Tag>, Scale<Tag>>(pass, panel, tile);
  }
  if constexpr (lanes<Tag> > 4) {
    if (access == Access::dense) {
      stored = pass.results() == 2 ? store_squares<Tag, 4, Scale<Tag>>(pass, panel, tile)
                                   : store_squares<Tag, 8, Scale<Tag>>(pass, panel, tile);
    }
  }
  store_rows<Tag, Scale<Tag>>(pass, panel, tile, access, stored);
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
