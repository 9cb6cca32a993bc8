// Moves lines between memory and a tile. Loads fold in the bit reversal. An inverse transform is a
// forward one with the real and imaginary parts exchanged on the way in and on the way out.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_TILE_IO) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_TILE_IO
#undef STAGEFFT_CPU_TILE_IO
#else
#define STAGEFFT_CPU_TILE_IO
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "fft/cpu/kernel.hpp"
#include "fft/cpu/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Where in a tile the parts of the data's numbers lie.
template <class Real>
class Parts {
 public:
  Parts(Tile<Real> tile, Direction direction)
      : real_{tile.data + (direction == Direction::forward ? 0 : lanes<Real>)},
        imag_{tile.data + (direction == Direction::forward ? lanes<Real> : 0)} {}

  [[nodiscard]] Real* real(std::int64_t row) const { return real_.address(row); }
  [[nodiscard]] Real* imag(std::int64_t row) const { return imag_.address(row); }

 private:
  Tile<Real> real_;
  Tile<Real> imag_;
};

enum class Access : std::uint8_t {
  across_lines,  ///< a row of the tile is contiguous in memory
  along_lines,   ///< each line is contiguous, so squares are transposed in registers
  by_element,    ///< any strides, and strips that do not fill the lanes
};

template <class Real, class Element>
Access access(const Lines<Element>& lines, std::int64_t count, std::int64_t points) {
  if (count < lanes<Real>) return Access::by_element;
  if (lines.line_stride == 1 || lanes<Real> == 1) return Access::across_lines;
  if (lines.point_stride == 1 && 2 * points >= lanes<Real>) return Access::along_lines;
  return Access::by_element;
}

/// A vector of interleaved parts from each line or, transposed, `lanes / 2` rows of a tile.
template <class Real>
using Square = std::array<Vector<Real>, lanes<Real>>;

/// A round of unzipping rotates the bits of an element's (vector, lane) index by one place, so
/// log2(lanes) rounds exchange the two.
template <class Real>
HWY_INLINE void transpose([[maybe_unused]] Square<Real>& square) {
#if HWY_TARGET != HWY_SCALAR  // which has one lane, and no shuffles
  constexpr std::size_t half = lanes<Real> / 2;
#pragma GCC unroll 4
  for (std::size_t round = 1; round <= half; round *= 2) {
    const Square<Real> zipped = square;
#pragma GCC unroll 8
    for (std::size_t pair = 0; pair < half; ++pair) {
      square[pair] = hn::ConcatEven(Tag<Real>{}, zipped[(2 * pair) + 1], zipped[2 * pair]);
      square[half + pair] = hn::ConcatOdd(Tag<Real>{}, zipped[(2 * pair) + 1], zipped[2 * pair]);
    }
  }
#endif
}

/// Lanes past the end of the strip become zero.
template <class Real>
void load(const Pass<Real>& pass, const Strip<Real>& strip, Tile<Real> tile) {
  const Tag<Real> tag;
  const Parts parts(tile, pass.direction);
  const std::int64_t points = pass.points;
  const std::int32_t* reversed = pass.reversed.data();
  const auto lines = strip.source.from(strip.first);

  switch (access<Real>(lines, strip.count, points)) {
    case Access::across_lines:
      for (std::int64_t point = 0; point < points; ++point) {
        Row<Real> row;
        hn::LoadInterleaved2(tag, lines.at(0, point), row.real, row.imag);
        hn::Store(row.real, tag, parts.real(reversed[point]));
        hn::Store(row.imag, tag, parts.imag(reversed[point]));
      }
      break;
    case Access::along_lines:
      for (std::int64_t point = 0; point < points; point += lanes<Real> / 2) {
        Square<Real> square;
        Vector<Real>* vectors = square.data();
#pragma GCC unroll 16
        for (std::int64_t line = 0; line < lanes<Real>; ++line) {
          vectors[line] = hn::LoadU(tag, lines.at(line, point));
        }
        transpose<Real>(square);
#pragma GCC unroll 8
        for (std::int64_t step = 0; step < lanes<Real> / 2; ++step) {
          hn::Store(vectors[2 * step], tag, parts.real(reversed[point + step]));
          hn::Store(vectors[(2 * step) + 1], tag, parts.imag(reversed[point + step]));
        }
      }
      break;
    case Access::by_element:
      if (strip.count < lanes<Real>) std::fill(tile.data, tile.address(points), Real{0});
      for (std::int64_t point = 0; point < points; ++point) {
        for (std::int64_t line = 0; line < strip.count; ++line) {
          parts.real(reversed[point])[line] = lines.at(line, point)[0];
          parts.imag(reversed[point])[line] = lines.at(line, point)[1];
        }
      }
      break;
  }
}

template <class Real>
void store(const Pass<Real>& pass, const Strip<Real>& strip, Tile<Real> tile) {
  const Tag<Real> tag;
  const Parts parts(tile, pass.direction);
  const std::int64_t points = pass.points;
  const auto lines = strip.target.from(strip.first);

  switch (access<Real>(lines, strip.count, points)) {
    case Access::across_lines:
      for (std::int64_t point = 0; point < points; ++point) {
        hn::StoreInterleaved2(hn::Load(tag, parts.real(point)), hn::Load(tag, parts.imag(point)),
                              tag, lines.at(0, point));
      }
      break;
    case Access::along_lines:
      for (std::int64_t point = 0; point < points; point += lanes<Real> / 2) {
        Square<Real> square;
        Vector<Real>* vectors = square.data();
#pragma GCC unroll 8
        for (std::int64_t step = 0; step < lanes<Real> / 2; ++step) {
          vectors[2 * step] = hn::Load(tag, parts.real(point + step));
          vectors[(2 * step) + 1] = hn::Load(tag, parts.imag(point + step));
        }
        transpose<Real>(square);
#pragma GCC unroll 16
        for (std::int64_t line = 0; line < lanes<Real>; ++line) {
          hn::StoreU(vectors[line], tag, lines.at(line, point));
        }
      }
      break;
    case Access::by_element:
      for (std::int64_t point = 0; point < points; ++point) {
        for (std::int64_t line = 0; line < strip.count; ++line) {
          lines.at(line, point)[0] = parts.real(point)[line];
          lines.at(line, point)[1] = parts.imag(point)[line];
        }
      }
      break;
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
