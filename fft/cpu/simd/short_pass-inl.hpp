// Passes that need no tile, because they are a single butterfly and each line of their target is
// contiguous. These are short rows, and the first pass of a short four-step transform.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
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

/// A butterfly's source that is already in registers. For an inverse DFT it gives the points
/// backwards, as InputOrder explains.
template <class Tag, std::size_t Points, bool Inverse>
struct RegisterInputs : Registers<Tag, Points> {
  [[nodiscard]] STAGEFFT_HELPER ComplexVec<Tag> load(std::size_t index) const {
    return this->values[Inverse ? (Points - index) % Points : index];
  }
};

template <class Tag, std::size_t Points, class Source, class Factors>
STAGEFFT_HELPER void transform_and_store(const Source& source, const Factors& factors,
                                         Strided<RealOf<Tag>> lines, bool non_temporal) {
  Registers<Tag, Points> results;
  butterfly<Tag, Points>(source, results);
  unroll<Points, lanes<Tag> / 2>([&](auto point) HWY_ATTR {
    store_square<Tag, lanes<Tag>>(results, point, factors,
                                  {lines.first + (2 * point), lines.stride}, non_temporal);
  });
}

template <class Tag, std::size_t Points, bool Inverse, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_short_rows(const Pass<Real>& pass, const Panel<Real>& panel) {
  const bool non_temporal = use_non_temporal<Tag>(panel, false);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    const Strided<const Real> lines{panel.source.at(0, strip), opaque(panel.source.line_stride)};
    RegisterInputs<Tag, Points, Inverse> inputs;
    unroll<Points, lanes<Tag> / 2>([&](auto point) HWY_ATTR {
      load_square<Tag, lanes<Tag>>({lines.first + (2 * point), lines.stride}, inputs, point);
    });
    report_progress(panel.hints.prefetcher, 2 * Points);
    transform_and_store<Tag, Points>(inputs, ScaleFactors<Tag>(pass, panel, strip),
                                     {panel.target.at(0, strip), opaque(panel.target.line_stride)},
                                     non_temporal);
  }
}

template <class Tag, std::size_t Points, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_first_pass(const Pass<Real>& pass, const Panel<Real>& panel) {
  const auto order = InputOrder::of(panel.source.point_stride, Points, pass.direction);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    report_progress(panel.hints.prefetcher, 2 * Points);
    transform_and_store<Tag, Points>(
        Inputs<Tag, true, false>{
            panel.source.at(0, strip), {order.start, opaque(order.step)}, nullptr},
        TwiddleFactors<Tag, false>(pass, panel, strip),
        {panel.target.at(0, strip), opaque(panel.target.line_stride)}, false);
  }
}

/// Runs the pass and returns true, if it has `Points` points and is of one of the two kinds above.
template <class Tag, std::size_t Points, class Real = RealOf<Tag>>
STAGEFFT_HELPER bool run_if_short(const Pass<Real>& pass, const Panel<Real>& panel, Access in) {
  if (pass.points != Points) return false;
  if constexpr (Points <= 16) {
    if (in == Access::across && pass.twiddles && pass.twiddles->all_in_table()) {
      run_first_pass<Tag, Points>(pass, panel);
      return true;
    }
  }
  // Only the widest vectors get this code, since narrower ones see only the last few rows of a
  // batch.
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

/// Runs the pass and returns true if it needs no tile. Otherwise it does nothing.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER bool run_in_registers(const Pass<Real>& pass, const Panel<Real>& panel, Access in,
                                      Access out) {
  if constexpr (lanes<Tag> > 1) {
    return out == Access::along && !pass.real && !pass.column_roots &&
           (run_if_short<Tag, 8>(pass, panel, in) || run_if_short<Tag, 16>(pass, panel, in) ||
            run_if_short<Tag, 32>(pass, panel, in));
  }
  return false;
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
