// The arithmetic on a tile. It is always that of a forward transform.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_TILE_FFT) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_TILE_FFT
#undef STAGEFFT_CPU_TILE_FFT
#else
#define STAGEFFT_CPU_TILE_FFT
#endif

#include <bit>
#include <complex>
#include <cstdint>

#include "fft/cpu/pass.hpp"
#include "fft/cpu/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Stores the DFT of x0..x3 in the rows 0, span, 2 span and 3 span.
template <class Real>
HWY_INLINE void butterfly(Tile<Real> tile, std::int64_t span, Row<Real> x0, Row<Real> x1,
                          Row<Real> x2, Row<Real> x3) {
  const Row<Real> even_sum = x0 + x2;
  const Row<Real> even_difference = x0 - x2;
  const Row<Real> odd_sum = x1 + x3;
  const Row<Real> odd_difference{hn::Sub(x1.imag, x3.imag), hn::Sub(x3.real, x1.real)};  // times -i
  tile.store(0, even_sum + odd_sum);
  tile.store(span, even_difference + odd_difference);
  tile.store(2 * span, even_sum - odd_sum);
  tile.store(3 * span, even_difference - odd_difference);
}

/// The first one or two stages, which need no roots, so that an even number remains. Returns the
/// length of the transforms that they leave.
template <class Real>
std::int64_t first_stages(Tile<Real> tile, std::int64_t rows) {
  if (rows == 1) return 1;
  if (std::countr_zero(static_cast<std::uint64_t>(rows)) % 2 == 1) {
    for (std::int64_t row = 0; row < rows; row += 2) {
      const Row<Real> even = tile.load(row);
      const Row<Real> odd = tile.load(row + 1);
      tile.store(row, even + odd);
      tile.store(row + 1, even - odd);
    }
    return 2;
  }
  for (std::int64_t row = 0; row < rows; row += 4) {
    butterfly(tile.from(row), 1, tile.load(row), tile.load(row + 2), tile.load(row + 1),
              tile.load(row + 3));
  }
  return 4;
}

/// Two stages: joins each four neighbouring transforms of `span` points into one. After bit
/// reversal, the four are those of the inputs 0, 2, 1 and 3 modulo 4.
template <class Real>
void join(const Pass<Real>& pass, Tile<Real> tile, std::int64_t rows, std::int64_t span) {
  const std::complex<Real>* roots = pass.roots.data();
  const std::int64_t root_stride = pass.points / (4 * span);
  for (std::int64_t frequency = 0; frequency < span; ++frequency) {
    const std::int64_t exponent = frequency * root_stride;
    const Row<Real> w1 = broadcast(roots[exponent]);
    const Row<Real> w2 = broadcast(roots[2 * exponent]);
    const Row<Real> w3 = broadcast(roots[3 * exponent]);
    for (std::int64_t row = frequency; row < rows; row += 4 * span) {
      butterfly(tile.from(row), span, tile.load(row), tile.load(row + (2 * span)) * w1,
                tile.load(row + span) * w2, tile.load(row + (3 * span)) * w3);
    }
  }
}

/// Transforms the lines in place, from bit-reversed order to natural order.
template <class Real>
void transform(const Pass<Real>& pass, Tile<Real> tile) {
  // Depth first: finish a block that fits the first-level cache, then do every join that it
  // completes, as a carry runs through a base-4 counter.
  constexpr std::int64_t cached_rows = 32 * 1024 / sizeof(Row<Real>);
  std::int64_t block = pass.points;
  while (block > cached_rows) block /= 4;

  for (std::int64_t end = block; end <= pass.points; end += block) {
    const Tile<Real> rows = tile.from(end - block);
    for (std::int64_t span = first_stages(rows, block); span < block; span *= 4) {
      join(pass, rows, block, span);
    }
    for (std::int64_t span = block; (end & ((4 * span) - 1)) == 0; span *= 4) {
      join(pass, tile.from(end - (4 * span)), 4 * span, span);
    }
  }
}

/// Multiplies row k by w^(k (first_line + lane)).
template <class Real>
void twiddle(const Twiddles<Real>& twiddles, Tile<Real> tile, std::int64_t rows,
             std::int64_t first_line) {
  for (std::int64_t row = 1; row < rows; ++row) {
    const Real* lane_roots = twiddles.lane_roots.data() + (2 * lanes<Real> * row);
    const Row<Real> across{hn::LoadU(Tag<Real>{}, lane_roots),
                           hn::LoadU(Tag<Real>{}, lane_roots + lanes<Real>)};
    const std::complex<Real> first(twiddles.roots.power(row * first_line));
    tile.store(row, tile.load(row) * (broadcast(first) * across));
  }
}

template <class Real>
void scale(Tile<Real> tile, std::int64_t rows, Real factor) {
  const Vector<Real> factors = hn::Set(Tag<Real>{}, factor);
  for (std::int64_t row = 0; row < rows; ++row) {
    const Row<Real> value = tile.load(row);
    tile.store(row, {hn::Mul(value.real, factors), hn::Mul(value.imag, factors)});
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
