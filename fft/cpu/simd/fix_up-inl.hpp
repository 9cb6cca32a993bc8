// The *real fix-up*. A transform of 2P reals takes them as P complex pairs, whose spectrum is Z.
// The fix-up turns Z into X, the spectrum of the reals. With w = exp(-πi/P), a = Z[k] and b = conj
// Z[P - k],
//
//        X[k]     = (a + b) / 2 - i·w^k·(a - b) / 2
//   conj X[P - k] = (a + b) / 2 + i·w^k·(a - b) / 2
//
// The inverse goes from X back to 2Z by the same sums, but without the halves and with
// conj(-i·w^k).

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_FIX_UP) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_FIX_UP
#undef STAGEFFT_CPU_FIX_UP
#else
#define STAGEFFT_CPU_FIX_UP
#endif

#include <array>
#include <cstdint>

#include "fft/cpu/simd/load_store-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Fixes up point k, which is `low`, and point P - k, which is `high`.
template <class Tag>
STAGEFFT_HELPER void fix_up_pair(ComplexVec<Tag>& low, ComplexVec<Tag>& high, ComplexVec<Tag> root,
                                 Direction direction) {
  const auto weight = hn::Set(Tag{}, direction == Direction::forward ? RealOf<Tag>{0.5} : 1);
  const ComplexVec<Tag> sum{hn::Add(low.real, high.real), hn::Sub(low.imag, high.imag)};
  const ComplexVec<Tag> product =
      ComplexVec<Tag>{hn::Sub(low.real, high.real), hn::Add(low.imag, high.imag)} * root;
  low = {hn::MulAdd(weight, sum.real, product.real), hn::MulAdd(weight, sum.imag, product.imag)};
  high = {hn::MulSub(weight, sum.real, product.real),
          hn::NegMulAdd(weight, sum.imag, product.imag)};
}

/// Fixes up every line of a tile. A forward pass does this after its steps, when the points are in
/// natural order. An inverse pass does it before them, in digit-reversed order. The inverse reads
/// Re X[P] from the panel's source, and ignores the imaginary parts of X[0] and X[P].
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_LOOP void fix_up_tile(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile) {
  const Direction direction = pass.direction;
  const bool forward = direction == Direction::forward;
  const std::int64_t points = pass.points;
  // X[0] and X[P] are real, and are Re Z[0] ± Im Z[0].
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    Real* first = tile.at(0, strip);
    if (!forward) {
      const Real* nyquist = panel.source.at(0, strip) + panel.nyquist_offset;
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes<Tag>; ++lane) {
        const int line = line_in_lane<Real>(lane, lanes<Tag>);
        if (line < panel.width) first[lanes<Tag> + lane] = nyquist[line * panel.source.line_stride];
      }
    }
    const ComplexVec<Tag> ends = ComplexVec<Tag>::load(first);
    const auto sum = hn::Add(ends.real, ends.imag);
    const auto difference = hn::Sub(ends.real, ends.imag);
    ComplexVec<Tag>{sum, forward ? hn::Zero(Tag{}) : difference}.store(first);
    if (forward) ComplexVec<Tag>{difference, hn::Zero(Tag{})}.store(tile.at(points, strip));
  }

  const std::int32_t* digit_reversed = pass.digit_reversed.data();
  for (std::int64_t point = 1; 2 * point <= points; ++point) {
    const ComplexVec<Tag> root = ComplexVec<Tag>::broadcast(pass.fix_up_roots[point]);
    Real* lows = tile.at(forward ? point : digit_reversed[point], 0);
    Real* highs = tile.at(forward ? points - point : digit_reversed[points - point], 0);
    for (std::int64_t at = 0; at < panel.strips * tile.strip_stride; at += tile.strip_stride) {
      ComplexVec<Tag> low = ComplexVec<Tag>::load(lows + at);
      ComplexVec<Tag> high = ComplexVec<Tag>::load(highs + at);
      fix_up_pair(low, high, root, direction);
      low.store(lows + at);
      high.store(highs + at);
    }
  }
}

template <class Tag>
STAGEFFT_HELPER ComplexVec<Tag> reversed(ComplexVec<Tag> value) {
  return {hn::Reverse(Tag{}, value.real), hn::Reverse(Tag{}, value.imag)};
}

/// The lanes run along one long line, so `line_stride` leads from point to point. Strip s has the
/// points k from 1 + s·lanes on, and their partners P - k. If those up to P/2 do not fill whole
/// strips, the panel with the last whole one also does a strip that overlaps it.
template <class Tag, bool Contiguous, class Real = RealOf<Tag>>
STAGEFFT_HELPER void fix_up_strips(const Pass<Real>& fix_up, const Panel<Real>& panel) {
  const Lines<const Real> source = panel.source;
  const Lines<Real> target = panel.target;
  const std::int64_t points = fix_up.points;
  const auto load_from = [&](std::int64_t point) HWY_ATTR {
    if (Contiguous) return load_interleaved(AllLanes<Tag>(), source.data + (2 * point));
    alignas(cache_line_bytes) std::array<Real, 2 * lanes<Tag>> parts;
    gather<Tag>(source.data + (point * source.line_stride), source, lanes<Tag>, parts.data());
    return ComplexVec<Tag>::load(parts.data());
  };
  const auto store_from = [&](std::int64_t point, ComplexVec<Tag> value) HWY_ATTR {
    if (Contiguous) return store_interleaved(AllLanes<Tag>(), value, target.data + (2 * point));
    scatter(value, target.data + (point * target.line_stride), target, lanes<Tag>);
  };
  const Direction direction = fix_up.direction;
  const hn::Vec<Tag> scale = hn::Set(Tag{}, fix_up.scale);
  const Real* const table =
      fix_up.twiddles->all_in_table() ? fix_up.twiddles->of(0).table : nullptr;
  Prefetcher* const prefetcher = panel.hints.prefetcher;
  const auto partner_of = [&](std::int64_t first) { return points - first - (lanes<Tag> - 1); };
  const auto fixed_up = [&](std::int64_t strip, std::int64_t first) HWY_ATTR {
    std::array pair = {load_from(first), reversed(load_from(partner_of(first)))};
    const ComplexVec<Tag> root = table != nullptr
                                     ? ComplexVec<Tag>::load(table + (strip * 2 * lanes<Tag>))
                                     : TwiddleFactors<Tag>(*fix_up.twiddles, strip).load(0);
    fix_up_pair(pair[0], pair[1], root, direction);
    return pair;
  };
  const auto store = [&](std::int64_t first, const std::array<ComplexVec<Tag>, 2>& pair) HWY_ATTR {
    store_from(first, pair[0] * scale);
    store_from(partner_of(first), reversed(pair[1] * scale));
  };
  const std::int64_t end = panel.twiddle_index + panel.strips;
  const auto run_strips = [&](std::int64_t begin, std::int64_t stop) HWY_ATTR {
    for (std::int64_t strip = begin; strip < stop; ++strip) {
      report_progress(prefetcher, 2);
      store(1 + (strip * lanes<Tag>), fixed_up(strip, 1 + (strip * lanes<Tag>)));
    }
  };

  const std::int64_t left = (points / 2) - (end * lanes<Tag>);
  if (left == 0 || left >= lanes<Tag>) return run_strips(panel.twiddle_index, end);
  // In place, the overlapping strip must be loaded before the one that it overlaps is stored.
  const std::int64_t first = (points / 2) - (lanes<Tag> - 1);
  const std::array<ComplexVec<Tag>, 2> overlapping = fixed_up(end, first);
  run_strips(panel.twiddle_index, end);
  store(first, overlapping);
}

/// For Pass::line_fix_up. The panel with the first strip also does the points 0 and P.
template <class Tag, bool Contiguous, class Real = RealOf<Tag>>
STAGEFFT_LOOP void fix_up_line(const Pass<Real>& fix_up, const Panel<Real>& panel,
                               Real* /*tile*/) noexcept {
  const Lines<const Real>& source = panel.source;
  const Lines<Real>& target = panel.target;
  if (panel.twiddle_index == 0) {
    const bool forward = fix_up.direction == Direction::forward;
    const Real first = source.data[0];
    const Real second = source.data[forward ? source.part_stride : panel.nyquist_offset];
    target.data[0] = (first + second) * fix_up.scale;
    target.data[target.part_stride] = forward ? 0 : first - second;
    if (forward) {
      target.data[fix_up.points * target.line_stride] = (first - second) * fix_up.scale;
      target.data[(fix_up.points * target.line_stride) + target.part_stride] = 0;
    }
  }
  fix_up_strips<Tag, Contiguous>(fix_up, panel);
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
