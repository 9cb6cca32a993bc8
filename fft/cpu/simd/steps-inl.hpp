// The steps of a pass, by decimation in time. Where lines are neighbours in memory, the first step
// loads them itself and the last stores them, so that the arithmetic overlaps the waits for memory.

// Highway includes this once for each instruction set, flipping HWY_TARGET_TOGGLE in between.
#if defined(STAGEFFT_CPU_STEPS) == defined(HWY_TARGET_TOGGLE)
#ifdef STAGEFFT_CPU_STEPS
#undef STAGEFFT_CPU_STEPS
#else
#define STAGEFFT_CPU_STEPS
#endif

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "fft/cpu/simd/butterfly-inl.hpp"
#include "fft/cpu/simd/kernel.hpp"
#include "fft/cpu/simd/lanes-inl.hpp"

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
        InMemory ? load_interleaved(used, address) : ComplexVec<Tag>::load(address);
    return Twiddled && index > 0 ? value * ComplexVec<Tag>::broadcast(roots[index - 1]) : value;
  }

  const RealOf<Tag>* first;
  InputOrder order;
  const std::complex<RealOf<Tag>>* roots;
  StripLanes<Tag> used;
};

/// A butterfly's target. Results that go to the user's memory are scaled, and those for a tile are
/// not.
template <class Tag, bool InMemory>
struct Outputs {
  STAGEFFT_HELPER void store(std::size_t index, ComplexVec<Tag> value) const {
    if constexpr (InMemory) {
      store_interleaved(used, value * hn::Set(Tag{}, scale), address[index], non_temporal);
    } else {
      value.store(address[index]);
    }
  }

  Strided<RealOf<Tag>> address;
  RealOf<Tag> scale;
  bool non_temporal;
  StripLanes<Tag> used;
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
STAGEFFT_HELPER void run_step(const Pass<Real>& pass, const Step<Real>& step,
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
  const StripLanes<Tag> used(panel.width);

  for (std::int64_t each = 0; each < count; ++each) {
    const std::int64_t start = Loads ? pass.digit_reversed[each] : each * span * radix;
    const std::complex<Real>* roots = step.roots.data();
    for (std::int64_t point = start; point < start + span; ++point, roots += radix - 1) {
      const Real* in = Loads ? panel.source.at(each, 0) : tile.at(point, 0);
      Real* out = Stores ? panel.target.at(point, 0) : tile.at(point, 0);
      for (std::int64_t strip = 0; strip < strips; ++strip, in += in_step, out += out_step) {
        Outputs<Tag, Stores> outputs{{out, opaque(out_stride)}, scale, non_temporal, used};
        report_progress(prefetcher, radix);
        const Inputs<Tag, Loads, !First> inputs{in, {order.start, opaque(order.step)}, roots, used};
        any_butterfly<Tag, Radix>(radix, step.butterfly_roots, inputs, outputs);
      }
    }
  }
}

template <class Tag>
inline constexpr bool is_widest =
    lanes<Tag> > 1 && lanes<Tag> == lanes<hn::ScalableTag<RealOf<Tag>>>;

/// Whether there is code for steps of this radix that load the source or store the target
/// themselves. Code for every case would take minutes to compile. So narrow vectors have it only
/// for powers of two, and with masks also for steps that are a whole pass.
template <class Tag>
constexpr bool can_touch_memory(int radix, bool whole_pass = false) {
  if (radix == 32) return is_widest<Tag> && has_masks<Tag> && whole_pass;
  return is_widest<Tag> || (has_masks<Tag> && whole_pass) ||
         (radix > 0 && plans::is_power_of_two(radix));
}

/// A lone step that loads and stores is a whole pass, so a first step has the type of PassCode.
template <class Tag, int Radix, bool Loads, bool Stores, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_first_step(const Pass<Real>& pass, const Panel<Real>& panel,
                                  Real* tile) noexcept {
  run_step<Tag, Radix, true, Loads, Stores>(pass, pass.steps.front(), panel, {tile, panel.strips});
}
template <class Tag, int Radix, bool Stores, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_later_step(const Pass<Real>& pass, const Panel<Real>& panel, Real* tile,
                                  const Step<Real>& step) {
  run_step<Tag, Radix, false, false, Stores>(pass, step, panel, {tile, panel.strips});
}

/// One of those two, or null if the radix cannot be in such a step.
template <class Tag, int Radix, bool First, bool Loads, bool Stores>
constexpr auto step_code() {
  using Code =
      std::conditional_t<First, PassCode<RealOf<Tag>>, decltype(&run_later_step<Tag, 4, false>)>;
  constexpr bool suits_memory = !(Loads || Stores) || can_touch_memory<Tag>(Radix, Loads && Stores);
  constexpr bool can_follow =
      Radix != 2 && Radix != 32 && (!has_masks<Tag> || can_touch_memory<Tag>(Radix));
  if constexpr (suits_memory && First) {
    return Code{run_first_step<Tag, Radix, Loads, Stores>};
  } else if constexpr (suits_memory && can_follow) {
    return Code{run_later_step<Tag, Radix, Stores>};
  } else {
    return Code{nullptr};
  }
}

/// The same for each radix.
template <class Tag, bool First, bool Loads, bool Stores, std::size_t... Each>
constexpr auto step_codes(std::index_sequence<Each...> /*unrolled*/) {
  std::array<decltype(step_code<Tag, 0, First, Loads, Stores>()), max_radix + 1> all{};
  all.fill(step_code<Tag, 0, First, Loads, Stores>());
  ((all[unrolled_radices[Each]] = step_code<Tag, unrolled_radices[Each], First, Loads, Stores>()),
   ...);
  return all;
}

template <class Tag, bool First, bool Loads, bool Stores>
STAGEFFT_HELPER auto code_for_step(int radix) {
  static constexpr auto table =
      step_codes<Tag, First, Loads, Stores>(std::make_index_sequence<unrolled_radices.size()>{});
  return table[radix];
}

/// Runs all the steps, of which there must be at least one. The first does not store.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_HELPER void run_steps(const Pass<Real>& pass, const Panel<Real>& panel, Real* tile,
                               bool loads, bool stores) {
  const Step<Real>* step = pass.steps.data();
  const Step<Real>* last = &pass.steps.back();
  (loads ? code_for_step<Tag, true, true, false>(step->radix)
         : code_for_step<Tag, true, false, false>(step->radix))(pass, panel, tile);
  while (step++ != last) {
    (stores && step == last
         ? code_for_step<Tag, false, false, true>(step->radix)
         : code_for_step<Tag, false, false, false>(step->radix))(pass, panel, tile, *step);
  }
}

}  // namespace stagefft::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
