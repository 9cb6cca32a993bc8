// Passes that are a single butterfly and whose target is contiguous along its lines. They need no
// tile: short rows, and the first pass of a short four-step transform.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_SHORT_PASS) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_SHORT_PASS
#undef STAGEFFT_CPU_SHORT_PASS
#else
#define STAGEFFT_CPU_SHORT_PASS
#endif

#include <cstddef>
#include <cstdint>

#include "fft/cpu/simd/load_store-inl.hpp"
#include "fft/cpu/simd/steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Points that are already in registers, in an inverse DFT's order if it is one.
template <class Tag, std::size_t Points, bool Inverse>
struct Line : Registers<Tag, Points> {
  [[nodiscard]] STAGEFFT_PIECE Row<Tag> load(std::size_t index) const {
    return this->rows[Inverse ? (Points - index) % Points : index];
  }
};

template <class Tag, std::size_t Points, class Source, class Factors>
STAGEFFT_PIECE void transform_and_store(const Source& source, const Factors& factors,
                                        Spaced<RealOf<Tag>> lines, bool stream) {
  Registers<Tag, Points> results;
  butterfly<Tag, Points>(source, results);
  unroll<Points, lanes<Tag> / 2>([&](auto point) HWY_ATTR {
    store_square<Tag, lanes<Tag>>(results, point, factors,
                                  {lines.first + (2 * point), lines.stride}, stream);
  });
}

template <class Tag, std::size_t Points, bool Inverse, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_short_rows(const Pass<Real>& pass, const Panel<Real>& panel) {
  const bool stream = can_stream<Tag>(panel, false);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    const Spaced<const Real> lines{panel.source.at(0, strip), opaque(panel.source.line_stride)};
    Line<Tag, Points, Inverse> line;
    unroll<Points, lanes<Tag> / 2>([&](auto point) HWY_ATTR {
      load_square<Tag, lanes<Tag>>({lines.first + (2 * point), lines.stride}, line, point);
    });
    report(panel.traffic.ahead, 2 * Points);
    transform_and_store<Tag, Points>(line, Scale<Tag>(pass, panel, strip),
                                     {panel.target.at(0, strip), opaque(panel.target.line_stride)},
                                     stream);
  }
}

template <class Tag, std::size_t Points, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_first_pass(const Pass<Real>& pass, const Panel<Real>& panel) {
  const auto order = Order::of(panel.source.point_stride, Points, pass.direction);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    report(panel.traffic.ahead, 2 * Points);
    transform_and_store<Tag, Points>(
        Inputs<Tag, true, false>{panel.source.at(0, strip), order.anew(), nullptr},
        Twiddle<Tag, false>(pass, panel, strip),
        {panel.target.at(0, strip), opaque(panel.target.line_stride)}, false);
  }
}

/// Runs the pass if it is one of these, with this many points, and says whether it was.
template <class Tag, std::size_t Points, class Real = RealOf<Tag>>
STAGEFFT_PIECE bool run_if_short(const Pass<Real>& pass, const Panel<Real>& panel, Access in) {
  if (pass.points != Points) return false;
  if constexpr (Points <= 16) {
    if (in == Access::across && pass.twiddles && pass.twiddles->all_near()) {
      run_first_pass<Tag, Points>(pass, panel);
      return true;
    }
  }
  // Narrower vectors see only the last few rows of a batch.
  if constexpr (lanes<Tag> == lanes<hn::ScalableTag<Real>>) {
    if (in == Access::along && !pass.twiddles) {
      const bool forward = pass.direction == Direction::forward;
      (forward ? run_short_rows<Tag, Points, false> : run_short_rows<Tag, Points, true>)(pass,
                                                                                         panel);
      return true;
    }
  }
  return false;
}

template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_PIECE bool run_in_registers(const Pass<Real>& pass, const Panel<Real>& panel, Access in,
                                     Access out) {
  if constexpr (lanes<Tag> > 1) {
    return out == Access::along && !pass.real && !pass.column_roots &&
           (run_if_short<Tag, 8>(pass, panel, in) || run_if_short<Tag, 16>(pass, panel, in) ||
            run_if_short<Tag, 32>(pass, panel, in));
  } else {
    return false;
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
