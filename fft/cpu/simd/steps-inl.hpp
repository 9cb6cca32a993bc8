// The steps of a pass, by decimation in time. Where lines are neighbours in memory, the first step
// loads them itself and the last stores them, so that the arithmetic hides the waits.

// Highway includes this once for each target, flipping HWY_TARGET_TOGGLE in between.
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

/// Of a butterfly's inputs after the first. An inverse DFT is a forward one that takes them
/// backwards.
struct Order {
  static Order of(std::int64_t stride, int radix, Direction direction) {
    return direction == Direction::forward ? Order{0, stride} : Order{radix * stride, -stride};
  }
  [[nodiscard]] STAGEFFT_PIECE Order anew() const { return {start, opaque(step)}; }

  std::int64_t start;
  std::int64_t step;
};

template <class Tag, bool InMemory, bool Twiddled>
struct Inputs {
  [[nodiscard]] STAGEFFT_PIECE Row<Tag> load(std::size_t index) const {
    const RealOf<Tag>* address =
        index == 0 ? first
                   : first + (order.start + (static_cast<std::int64_t>(index) * order.step));
    const Row<Tag> row = InMemory ? load_interleaved<Tag>(address) : Row<Tag>::load(address);
    return Twiddled && index > 0 ? row * Row<Tag>::broadcast(roots[index - 1]) : row;
  }

  const RealOf<Tag>* first;
  Order order;
  const std::complex<RealOf<Tag>>* roots;
};

template <class Tag, bool InMemory>
struct Outputs {
  STAGEFFT_PIECE void store(std::size_t index, Row<Tag> row) const {
    if constexpr (InMemory) {
      store_interleaved(row * hn::Set(Tag{}, scale), address[index], streams);
    } else {
      row.store(address[index]);
    }
  }

  Spaced<RealOf<Tag>> address;
  RealOf<Tag> scale;
  bool streams;
};

/// `Loads` from the panel's source, and `Stores` to its target. Otherwise it works in the tile.
template <class Tag, int Radix, bool First, bool Loads, bool Stores, class Real = RealOf<Tag>>
STAGEFFT_LOOP void run_step(const Pass<Real>& pass, const Step<Real>& step,
                            const Panel<Real>& panel, Tile<Tag> tile) {
  // Copies, since a vector's store may alias anything.
  const std::int64_t span = First ? 1 : step.span;
  const std::int64_t blocks = Stores ? 1 : step.blocks;
  const std::int64_t strips = panel.strips;
  const std::int64_t in_step = Loads ? panel.source.strip_stride : tile.strip_stride;
  const std::int64_t out_step = Stores ? panel.target.strip_stride : tile.strip_stride;
  const auto order = Order::of(
      Loads ? blocks * panel.source.point_stride : span * tile.point_stride, Radix, pass.direction);
  const std::int64_t out_stride = span * (Stores ? panel.target.point_stride : tile.point_stride);
  const Real scale = pass.scale;
  Ahead* const ahead = panel.traffic.ahead;
  const bool streams = Stores && can_stream<Tag>(panel, true);

  for (std::int64_t block = 0; block < blocks; ++block) {
    const std::int64_t start = Loads ? pass.places[block] : block * span * Radix;
    const std::complex<Real>* roots = step.roots.data();
    for (std::int64_t point = start; point < start + span; ++point, roots += Radix - 1) {
      const Real* in = Loads ? panel.source.at(block, 0) : tile.at(point, 0);
      Real* out = Stores ? panel.target.at(point, 0) : tile.at(point, 0);
      for (std::int64_t strip = 0; strip < strips; ++strip, in += in_step, out += out_step) {
        Outputs<Tag, Stores> outputs{{out, opaque(out_stride)}, scale, streams};
        report(ahead, Radix);
        butterfly<Tag, Radix>(Inputs<Tag, Loads, !First>{in, order.anew(), roots}, outputs);
      }
    }
  }
}

template <class Tag, bool First, bool Loads, bool Stores, class Real = RealOf<Tag>>
STAGEFFT_PIECE void run_step_of_any_radix(const Pass<Real>& pass, const Step<Real>& step,
                                          const Panel<Real>& panel, Tile<Tag> tile) {
  if (step.radix == 16) return run_step<Tag, 16, First, Loads, Stores>(pass, step, panel, tile);
  if (step.radix == 8) return run_step<Tag, 8, First, Loads, Stores>(pass, step, panel, tile);
  if (step.radix == 4) return run_step<Tag, 4, First, Loads, Stores>(pass, step, panel, tile);
  if constexpr (First && !Loads) {
    if (step.radix == 32) return run_step<Tag, 32, First, Loads, Stores>(pass, step, panel, tile);
  }
  if constexpr (First) run_step<Tag, 2, First, Loads, Stores>(pass, step, panel, tile);
}

/// All the steps, of which there is at least one. A lone step stores only if it loads, and one of
/// radix 32 does neither.
template <class Tag, class Real = RealOf<Tag>>
STAGEFFT_PIECE void run_steps(const Pass<Real>& pass, const Panel<Real>& panel, Tile<Tag> tile,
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
