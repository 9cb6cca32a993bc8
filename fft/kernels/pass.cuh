// One pass over the data: load a tile, run its stages, store it.
//
// The shared-memory pass and the strided pass are this one template. They differ in the layouts of
// their first and last steps: a warp's lanes run along a line, or across neighbouring lines. Fused
// work plugs in at the two Ports, and a Convolution after the stages.
#pragma once

#include "fft/kernels/addresses.cuh"
#include "fft/kernels/block_fft.cuh"
#include "fft/kernels/convolution.cuh"
#include "fft/kernels/ports/port.cuh"
#include "fft/kernels/spectrum.cuh"

namespace stagefft::kernels {

/// One thread's part in one tile. A line has a segment for each axis that the pass works along.
template <class Real, class LineNumber, PassTraits Traits, class In, class Fft, class Middle,
          class Out, class... Segments>
class Pass {
  using TileAddresses = Addresses<Real, LineNumber, Traits, Fft, Segments...>;

 public:
  using Arguments = typename TileAddresses::Arguments;
  static constexpr int threads = Fft::threads;
  static constexpr int blocks = Fft::blocks;

  STAGEFFT_INLINE Pass(const Arguments& arguments, unsigned tile)
      : arguments_(arguments), addresses_(arguments, tile) {}

  STAGEFFT_INLINE void load(long long offset = 0) {
    const Place start = addresses_.template start<Side::in>(offset, term_);
    if constexpr (Traits.fix_up.place == FixUp::on_load) {
      SpectrumAt<First, FirstOf<Segments...>>(addresses_).load(start, points_, [&](Place place) {
        return In::work(In::template load<Real>(In::site(arguments_, place)),
                        In::site(arguments_, place));
      });
    } else {
      // All loads are under way before any work, which may branch.
      addresses_.template for_each<First, Side::in>(start, [&](int index, Place place) {
        points_[index] = In::template load<Real>(In::site(arguments_, place));
      });
      addresses_.template for_each<First, Side::in>(start, [&](int index, Place place) {
        points_[index] =
            conjugate_twin<First>(index, In::work(points_[index], In::site(arguments_, place)));
      });
    }
  }

  /// Everything between the loads and the stores.
  STAGEFFT_INLINE void transform() {
    orient();
    Fft::run(points_, arguments_.roots, *this);
    orient();
    if constexpr (Traits.convolves) {
      Middle::template run<Traits, Fft, Segments...>(addresses_, term_, points_);
    }
    if constexpr (Traits.prefetches) prefetch();
    if (const auto scale = static_cast<Real>(arguments_.scale); scale != 1) {
      STAGEFFT_UNROLL
      for (Point& point : points_) point = {point.re * scale, point.im * scale};
    }
    if constexpr (Traits.fix_up.place == FixUp::on_store && !Traits.fix_up.twins()) {
      MirrorExchange<Real, Last, Side::out, false, Segments...>::send_all(points_);
    }
    if constexpr (collects) collect();
  }

  /// Moves on to the next term of a sum, and says whether there was one.
  STAGEFFT_INLINE bool next_term() {
    if (!Traits.sums || ++term_ == arguments_.terms) return false;
    Fft::template finish_reading<Traits.fix_up.place != FixUp::none>();
    return true;
  }

  STAGEFFT_INLINE void store(long long offset = 0) {
    if (Traits.sums && arguments_.adds != 0) {
      for_each_output(offset, 0, [&](int slot, const auto& site, Point /*point*/) {
        results_[slot] = results_[slot] + Out::template load<Real>(site);
      });
    }
    for_each_output(offset, 0, [&](int slot, const auto& site, Point point) {
      Out::store(collects ? results_[slot] : point, site);
    });
  }

  // The history that Twiddles asks for.

  static constexpr int earlier_stages = Traits.earlier_stages;
  static constexpr bool centred = Traits.centred;

  template <class Step>
  [[nodiscard]] STAGEFFT_INLINE int frequency(int index) const {
    return earlier_stages > 0 ? addresses_.template line<Step>(index).frequency : 0;
  }

 private:
  using Point = Complex<Real>;
  using Place = typename TileAddresses::Place;
  using First = typename Fft::First;
  using Last = typename Fft::Last;
  template <class Step, class Halved>
  using SpectrumAt = Spectrum<Real, TileAddresses, Traits, Step, Halved, Segments...>;

  /// The outputs are worked out before any is stored, since a load cannot overtake a store.
  static constexpr bool collects = Out::works || Traits.sums;

  /// Calls `visit(slot, site, point)`. Each output of this thread's has a slot of its own.
  template <class Visit>
  STAGEFFT_INLINE void for_each_output(long long offset, unsigned term, Visit visit) {
    const Place start = addresses_.template start<Side::out>(offset, term);
    const auto at = [&](int slot, Place place, Point point) {
      visit(slot, Out::site(arguments_, place), point);
    };
    if constexpr (Traits.fix_up.place == FixUp::on_store) {
      SpectrumAt<Last, LastOf<Segments...>>(addresses_).store(start, points_, at);
    } else {
      using Step = Select<Traits.convolves, First, Last>;
      constexpr Side order = Traits.convolves ? Side::in : Side::out;
      addresses_.template for_each<Step, Side::out, order>(start, [&](int index, Place place) {
        at(index, place, conjugate_twin<Step>(index, points_[index]));
      });
    }
  }

  /// A term that is not held is zero throughout, so it adds nothing.
  STAGEFFT_INLINE void collect() {
    for_each_output(0, term_, [&](int slot, const auto& site, Point point) {
      const Point value = Out::work(point, site);
      results_[slot] = Traits.sums ? results_[slot] + value : value;
    });
  }

  /// Swapping the parts on the way in and out turns a forward transform into an inverse one.
  STAGEFFT_INLINE void orient() {
    if constexpr (Traits.inverse) {
      STAGEFFT_UNROLL
      for (Point& point : points_) point = {point.im, point.re};
    }
  }

  template <class Step>
  static STAGEFFT_INLINE Point conjugate_twin(int index, Point point) {
    return Traits.fix_up.conjugates_twins() && TileAddresses::template is_twin<Step>(index)
               ? conjugate(point)
               : point;
  }

  /// Asks L2 for the next term, or else for the tile of the block that will take this one's place.
  /// Memory then stays busy while a large block stores, ends and is replaced.
  STAGEFFT_INLINE void prefetch() const {
    const TileAddresses next = addresses_.ahead(Traits.sums ? 0 : arguments_.lookahead);
    if (Traits.sums ? term_ + 1 == arguments_.terms : next.past_the_end()) return;
    next.template for_each<First, Side::in>(
        next.template start<Side::in>(0, Traits.sums ? term_ + 1 : 0),
        [&](int /*index*/, Place place) {
          if (In::site(arguments_, place).held.re) block::prefetch(place.address);
        });
  }

  const Arguments& arguments_;
  TileAddresses addresses_;
  unsigned term_ = 0;
  Point points_[Fft::registers];
  /// The second half is for the far edge of a real transform's spectrum, and mostly unused.
  Point results_[collects ? 2 * Fft::registers : 1]{};
};

}  // namespace stagefft::kernels
