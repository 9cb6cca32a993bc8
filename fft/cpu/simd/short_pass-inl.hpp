// Passes that need no tile, because they are a single butterfly. These are short rows, short
// columns and the passes of a short four-step transform.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_SHORT_PASS) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_SHORT_PASS
#undef STAGEFFT_CPU_SHORT_PASS
#else
#define STAGEFFT_CPU_SHORT_PASS
#endif

#include <algorithm>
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

/// Calls `body` with the first point of each square. The last square may overlap the one before.
template <class Tag, std::size_t Points, class Body>
STAGEFFT_HELPER void for_each_square(const Body& body) {
  constexpr std::size_t side = lanes<Tag> / 2;
  unroll<(Points + side - 1) / side>(
      [&](auto square) HWY_ATTR { body(std::min(square * side, Points - side)); });
}

template <class Tag, std::size_t Points, class Source, class Factors>
STAGEFFT_HELPER void transform_and_store(const Source& source, const Factors& factors,
                                         Strided<RealOf<Tag>> lines, bool non_temporal) {
  Registers<Tag, Points> results;
  butterfly<Tag, Points>(source, results);
  for_each_square<Tag, Points>([&](std::size_t point) HWY_ATTR {
    store_square<Tag, lanes<Tag>>(results, point, factors,
                                  {lines.first + (2 * point), lines.stride}, non_temporal);
  });
}

template <class Tag, std::size_t Points, bool Inverse, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_short_rows(const Pass<Real>& pass, const Panel<Real>& panel,
                                  Real* /*tile*/) noexcept {
  const bool non_temporal = Points % (lanes<Tag> / 2) == 0 && use_non_temporal<Tag>(panel, false);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    const Strided<const Real> lines{panel.source.at(0, strip), opaque(panel.source.line_stride)};
    RegisterInputs<Tag, Points, Inverse> inputs;
    for_each_square<Tag, Points>([&](std::size_t point) HWY_ATTR {
      load_square<Tag, lanes<Tag>>({lines.first + (2 * point), lines.stride}, inputs, point);
    });
    report_progress(panel.hints.prefetcher, 2 * Points);
    transform_and_store<Tag, Points>(inputs, ScaleFactors<Tag>(pass, panel, strip),
                                     {panel.target.at(0, strip), opaque(panel.target.line_stride)},
                                     non_temporal);
  }
}

template <class Tag, std::size_t Points, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_first_pass(const Pass<Real>& pass, const Panel<Real>& panel,
                                  Real* /*tile*/) noexcept {
  const auto order = InputOrder::of(panel.source.point_stride, Points, pass.direction);
  const StripLanes<Tag> used(panel.width);
  for (std::int64_t strip = 0; strip < panel.strips; ++strip) {
    report_progress(panel.hints.prefetcher, 2 * Points);
    transform_and_store<Tag, Points>(
        Inputs<Tag, true, false>{
            panel.source.at(0, strip), {order.start, opaque(order.step)}, nullptr, used},
        TwiddleFactors<Tag, false>(pass, panel, strip),
        {panel.target.at(0, strip), opaque(panel.target.line_stride)}, false);
  }
}

/// The code for contiguous rows, or else for a first pass. It is null if there is none of this
/// length.
template <class Tag, int Points>
PassCode<RealOf<Tag>> short_code([[maybe_unused]] bool rows, [[maybe_unused]] Direction direction) {
  if constexpr (lanes<Tag> > 1 && 2 * Points >= lanes<Tag>) {
    if constexpr (can_touch_memory<Tag>(Points, true)) {
      if (!rows) return run_first_pass<Tag, Points>;
    }
    // Narrower vectors see only the last few rows of a batch.
    if constexpr (is_widest<Tag> && (Points == 8 || Points >= 16)) {
      if (rows && direction == Direction::forward) return run_short_rows<Tag, Points, false>;
      if (rows) return run_short_rows<Tag, Points, true>;
    }
  }
  return nullptr;
}

/// The code for a pass that needs no tile, or null if it does need one.
template <class Tag, class Real = RealOf<Tag>>
PassCode<Real> code_in_registers(const Pass<Real>& pass, std::int64_t width, Access in,
                                 Access out) {
  if (pass.steps.size() != 1 || pass.real || pass.column_roots) return nullptr;
  if (in == Access::across && out == Access::across && !pass.twiddles)
    return code_for_step<Tag, true, true, true>(pass.steps.front().radix);
  if (out != Access::along) return nullptr;
  PassCode<Real> chosen = nullptr;
  const bool first = in == Access::across && pass.twiddles && pass.twiddles->all_in_table();
  const bool rows = in == Access::along && width == lanes<Tag> && !pass.twiddles;
  if (!first && !rows) return nullptr;
  unroll<unrolled_radices.size()>([&](auto each) HWY_ATTR {
    constexpr int points = unrolled_radices[each];
    if (pass.points == points) chosen = short_code<Tag, points>(rows, pass.direction);
  });
  return chosen;
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
