// The fold between X, the spectrum of 2 P reals, and Z, that of the same reals taken as P complex
// pairs. With w = exp(-pi i / P), a = Z[k] and b = conj Z[P - k],
//
//   X[k] = (a + b) / 2 - i w^k (a - b) / 2        conj X[P - k] = (a + b) / 2 + i w^k (a - b) / 2
//
// The same sums lead from X back to 2 Z, without the halves and with conj(-i w^k).

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_FOLD) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_FOLD
#undef STAGEFFT_CPU_FOLD
#else
#define STAGEFFT_CPU_FOLD
#endif

#include <array>
#include <cstdint>

#include "fft/cpu/simd/load_store-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// From the points k and P - k to the same two.
template <class Tag>
STAGEFFT_PIECE void fold_pair(Row<Tag>& low, Row<Tag>& high, Row<Tag> root, Direction direction) {
  const auto weight = hn::Set(Tag{}, direction == Direction::forward ? RealOf<Tag>{0.5} : 1);
  const Row<Tag> sum{hn::Add(low.real, high.real), hn::Sub(low.imag, high.imag)};
  const Row<Tag> turned =
      Row<Tag>{hn::Sub(low.real, high.real), hn::Add(low.imag, high.imag)} * root;
  low = {hn::MulAdd(weight, sum.real, turned.real), hn::MulAdd(weight, sum.imag, turned.imag)};
  high = {hn::MulSub(weight, sum.real, turned.real), hn::NegMulAdd(weight, sum.imag, turned.imag)};
}

/// In a tile: forward after the steps, and inverse before them, with each point in its place. The
/// inverse reads Re X[P] from the panel's source, and no imaginary part of X[0] or X[P].
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_LOOP void fold(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile) {
  const Direction direction = pass.direction;
  const bool forward = direction == Direction::forward;
  const std::int64_t points = pass.points;
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    Real* first = tile.at(0, strip);
    if (!forward) {
      const Real* nyquist = panel.source.at(0, strip) + panel.nyquist;
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes<Tag>; ++lane) {
        const int line = line_in_lane<Real>(lane, lanes<Tag>);
        if (line < panel.width) first[lanes<Tag> + lane] = nyquist[line * panel.source.line_stride];
      }
    }
    const Row<Tag> ends = Row<Tag>::load(first);
    const auto sum = hn::Add(ends.real, ends.imag);
    const auto difference = hn::Sub(ends.real, ends.imag);
    Row<Tag>{sum, forward ? hn::Zero(Tag{}) : difference}.store(first);
    if (forward) Row<Tag>{difference, hn::Zero(Tag{})}.store(tile.at(points, strip));
  }

  const std::int32_t* places = pass.places.data();
  for (std::int64_t point = 1; 2 * point <= points; ++point) {
    const Row<Tag> root = Row<Tag>::broadcast(pass.fold_roots[point]);
    Real* lows = tile.at(forward ? point : places[point], 0);
    Real* highs = tile.at(forward ? points - point : places[points - point], 0);
    for (std::int64_t at = 0; at < panel.strips * tile.strip_stride; at += tile.strip_stride) {
      Row<Tag> low = Row<Tag>::load(lows + at);
      Row<Tag> high = Row<Tag>::load(highs + at);
      fold_pair(low, high, root, direction);
      low.store(lows + at);
      high.store(highs + at);
    }
  }
}

template <class Tag>
STAGEFFT_PIECE Row<Tag> reversed(Row<Tag> row) {
  return {hn::Reverse(Tag{}, row.real), hn::Reverse(Tag{}, row.imag)};
}

/// The lanes run along one line, so `line_stride` leads from point to point. Strip s has the
/// points from 1 + s·lanes up, and their mirror images.
template <class Tag, bool Contiguous, class Real = RealOf<Tag>>
STAGEFFT_LOOP void fold_strips(const LineFold<Real>& fold, const Panel<Real>& panel) {
  const Lines<const Real>& source = panel.source;
  const Lines<Real>& target = panel.target;
  const auto load_from = [&](std::int64_t point) HWY_ATTR {
    if (Contiguous) return load_interleaved<Tag>(source.data + (2 * point));
    alignas(tile_alignment) std::array<Real, 2 * lanes<Tag>> row;
    gather<Tag>(source.data + (point * source.line_stride), source, lanes<Tag>, row.data());
    return Row<Tag>::load(row.data());
  };
  const auto store_from = [&](std::int64_t point, Row<Tag> row) HWY_ATTR {
    if (Contiguous) return store_interleaved(row, target.data + (2 * point));
    scatter(row, target.data + (point * target.line_stride), target, lanes<Tag>);
  };
  const Direction direction = fold.direction;
  for (std::int64_t strip = panel.position; strip < panel.position + panel.strips; ++strip) {
    const std::int64_t first = 1 + (strip * lanes<Tag>);
    const std::int64_t mirror = fold.points - first - (lanes<Tag> - 1);
    report(panel.traffic.ahead, 2);
    Row<Tag> low = load_from(first);
    Row<Tag> high = reversed(load_from(mirror));
    fold_pair(low, high, Twiddle<Tag>(fold.roots, strip).load(0), direction);
    store_from(first, low);
    store_from(mirror, reversed(high));
  }
}

template <class Tag, class Real = RealOf<Tag>>
void fold_line(const LineFold<Real>& fold, const Panel<Real>& panel) noexcept {
  const Lines<const Real>& source = panel.source;
  const Lines<Real>& target = panel.target;
  if (panel.position == 0) {
    const bool forward = fold.direction == Direction::forward;
    const Real first = source.data[0];
    const Real second = source.data[forward ? source.part_stride : panel.nyquist];
    target.data[0] = first + second;
    target.data[target.part_stride] = forward ? 0 : first - second;
    if (forward) {
      target.data[fold.points * target.line_stride] = first - second;
      target.data[(fold.points * target.line_stride) + target.part_stride] = 0;
    }
  }
  const bool contiguous = access<Tag>(source, lanes<Tag>, 0) == Access::across &&
                          access<Tag>(target, lanes<Tag>, 0) == Access::across && lanes<Tag> > 1;
  (contiguous ? fold_strips<Tag, true> : fold_strips<Tag, false>)(fold, panel);
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
