// The steps of a pass, by decimation in time. Where lines are neighbours in memory, the first step
// loads them itself and the last stores them, so that the arithmetic overlaps the waits for memory.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_STEPS) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_STEPS
#undef STAGEFFT_CPU_STEPS
#else
#define STAGEFFT_CPU_STEPS
#endif

#include <complex>
#include <cstddef>
#include <cstdint>

#include "fft/cpu/simd/butterfly-inl.hpp"
#include "fft/cpu/simd/kernel.hpp"
#include "fft/cpu/simd/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stagefft::cpu::HWY_NAMESPACE {

/// Where a butterfly's inputs lie: input i > 0 is `start + i·step` reals from input 0. An inverse
/// DFT is a forward one with the inputs 0, radix - 1, radix - 2 and so on, so its step is negative.
struct InputOrder {
  static InputOrder of(std::int64_t stride, int radix, Direction direction) {
    return direction == Direction::forward ? InputOrder{0, stride}
                                           : InputOrder{radix * stride, -stride};
  }

  std::int64_t start;
  std::int64_t step;
};

/// A butterfly's source, which is the user's memory or else a tile.
template <class Tag, bool InMemory, bool Twiddled>
struct Inputs {
  [[nodiscard]] STAGEFFT_HELPER ComplexVec<Tag> load(std::size_t index) const {
    const RealOf<Tag>* address =
        index == 0 ? first
                   : first + (order.start + (static_cast<std::int64_t>(index) * order.step));
    const ComplexVec<Tag> value =
        InMemory ? load_interleaved<Tag>(address) : ComplexVec<Tag>::load(address);
    return Twiddled && index > 0 ? value * ComplexVec<Tag>::broadcast(roots[index - 1]) : value;
  }

  const RealOf<Tag>* first;
  InputOrder order;
  const std::complex<RealOf<Tag>>* roots;
};

/// A butterfly's target. Results that go to the user's memory are scaled, and those for a tile are
/// not.
template <class Tag, bool InMemory>
struct Outputs {
  STAGEFFT_HELPER void store(std::size_t index, ComplexVec<Tag> value) const {
    if constexpr (InMemory) {
      store_interleaved(value * hn::Set(Tag{}, scale), address[index], non_temporal);
    } else {
      value.store(address[index]);
    }
  }

  Strided<RealOf<Tag>> address;
  RealOf<Tag> scale;
  bool non_temporal;
};

template <class Tag, int Radix, class Roots, class Source, class Target>
STAGEFFT_HELPER void any_butterfly(int radix, const Roots& roots, const Source& source,
                                   Target& target) {
  if constexpr (Radix > 0) {
    butterfly<Tag, Radix>(source, target);
  } else {
    prime_butterfly<Tag>(radix, roots.data(), source, target);
  }
}

/// Runs one step on every strip. It reads the panel's source if it `Loads`, and writes the panel's
/// target if it `Stores`. Otherwise it uses the tile. The `First` step has no twiddles. A
/// `Radix` of 0 stands for any large prime.
template <class Tag, int Radix, bool First, bool Loads, bool Stores, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_step(const Pass<Real>& pass, const Step<Real>& step,
                            const Panel<Real>& panel, Tile<Tag> tile) {
  // These are copies, because the compiler assumes that a vector's store may change anything in
  // memory.
  const int radix = Radix > 0 ? Radix : step.radix;
  const std::int64_t span = First ? 1 : step.span;
  const std::int64_t count = Stores ? 1 : step.subtransforms;
  const std::int64_t strips = panel.strips;
  const std::int64_t in_step = Loads ? panel.source.strip_stride : tile.strip_stride;
  const std::int64_t out_step = Stores ? panel.target.strip_stride : tile.strip_stride;
  const auto order = InputOrder::of(
      Loads ? count * panel.source.point_stride : span * tile.point_stride, radix, pass.direction);
  const std::int64_t out_stride = span * (Stores ? panel.target.point_stride : tile.point_stride);
  const Real scale = pass.scale;
  Prefetcher* const prefetcher = panel.hints.prefetcher;
  const bool non_temporal = Stores && use_non_temporal<Tag>(panel, true);

  for (std::int64_t each = 0; each < count; ++each) {
    const std::int64_t start = Loads ? pass.digit_reversed[each] : each * span * radix;
    const std::complex<Real>* roots = step.roots.data();
    for (std::int64_t point = start; point < start + span; ++point, roots += radix - 1) {
      const Real* in = Loads ? panel.source.at(each, 0) : tile.at(point, 0);
      Real* out = Stores ? panel.target.at(point, 0) : tile.at(point, 0);
      for (std::int64_t strip = 0; strip < strips; ++strip, in += in_step, out += out_step) {
        Outputs<Tag, Stores> outputs{{out, opaque(out_stride)}, scale, non_temporal};
        report_progress(prefetcher, radix);
        const Inputs<Tag, Loads, !First> inputs{in, {order.start, opaque(order.step)}, roots};
        any_butterfly<Tag, Radix>(radix, step.butterfly_roots, inputs, outputs);
      }
    }
  }
}

/// Whether a step of this radix may load the source or store the target itself. Code for every case
/// would take minutes to compile, so narrow vectors have it only for powers of two.
template <class Tag>
constexpr bool can_touch_memory(int radix) {
  constexpr bool widest = lanes<Tag> > 1 && lanes<Tag> == lanes<hn::ScalableTag<RealOf<Tag>>>;
  return radix != 32 && (widest || (radix > 0 && plans::is_power_of_two(radix)));
}

template <class Tag, bool First, bool Loads, bool Stores, class Real = RealOf<Tag>>
STAGEFFT_HELPER void run_step_of_any_radix(const Pass<Real>& pass, const Step<Real>& step,
                                           const Panel<Real>& panel, Tile<Tag> tile) {
  // No code is made for radices that cannot be in this step.
  constexpr auto possible = [](int radix) {
    return (First || (radix != 2 && radix != 32)) &&
           (!(Loads || Stores) || can_touch_memory<Tag>(radix));
  };
  decltype(&run_step<Tag, 4, First, Loads, Stores>) chosen = nullptr;
  if constexpr (possible(0)) chosen = run_step<Tag, 0, First, Loads, Stores>;
  unroll<unrolled_radices.size()>([&](auto each) HWY_ATTR {
    constexpr int radix = unrolled_radices[each];
    if constexpr (possible(radix)) {
      if (step.radix == radix) chosen = run_step<Tag, radix, First, Loads, Stores>;
    }
  });
  chosen(pass, step, panel, tile);
}

/// Runs all the steps, of which there must be at least one. A lone step may store only if it also
/// loads.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER void run_steps(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
                               bool loads, bool stores) {
  const Step<Real>* step = pass.steps.data();
  const Step<Real>* last = &pass.steps.back();
  if (!loads) {
    run_step_of_any_radix<Tag, true, false, false>(pass, *step, panel, tile);
  } else if (stores && step == last) {
    run_step_of_any_radix<Tag, true, true, true>(pass, *step, panel, tile);
  } else {
    run_step_of_any_radix<Tag, true, true, false>(pass, *step, panel, tile);
  }
  while (step++ != last) {
    if (stores && step == last) {
      run_step_of_any_radix<Tag, false, false, true>(pass, *step, panel, tile);
    } else {
      run_step_of_any_radix<Tag, false, false, false>(pass, *step, panel, tile);
    }
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
