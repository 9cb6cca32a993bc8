// Runs all the steps of one pass, with an exchange between each two. The points start and end in
// registers.
#pragma once

#include "fft/kernels/exchange.cuh"
#include "fft/kernels/twiddles.cuh"

namespace stagefft::kernels {

/// A forward transform of every line in a tile. Points enter in the layout of step `First` and
/// leave in that of step `Last`.
template <class Slots, class FirstStep, class... LaterSteps>
struct BlockFft {
  using First = FirstStep;
  using Last = LastOf<FirstStep, LaterSteps...>;
  static constexpr int stages = Last::first_stage + Last::stages;
  static constexpr int registers = First::Registers::size;
  static constexpr int threads = First::Threads::size;
  static constexpr int blocks = First::Blocks::size;
  static constexpr int tile_bits =
      First::Registers::count + First::Threads::count + First::Blocks::count;

  /// `tables` has each step's table of roots. See Twiddles for `before`.
  template <class Real, class EarlierPasses>
  static STAGEFFT_INLINE void run(Complex<Real>* points, const void* const* tables,
                                  const EarlierPasses& before) {
    run_from<Real, First, LaterSteps...>(points, {tables[0], before}, tables + 1, before);
  }

  /// Must come between two runs, so that the second overwrites no slot that the first has yet to
  /// read. It waits only for the warp, unless points move between warps or `WholeBlock` is set.
  template <bool WholeBlock>
  static STAGEFFT_INLINE void finish_reading() {
    if constexpr (WholeBlock || (crosses_warps<First, LaterSteps> || ...)) {
      block::barrier();
    } else {
      block::warp_barrier();
    }
  }

 private:
  template <class Real, class Step, class EarlierPasses>
  static STAGEFFT_INLINE void run_from(Complex<Real>* points, const Twiddles<Real, Step>& twiddles,
                                       const void* const* /*tables*/,
                                       const EarlierPasses& /*before*/) {
    twiddles.apply(points);
  }

  template <class Real, class Step, class Next, class... Rest, class EarlierPasses>
  static STAGEFFT_INLINE void run_from(Complex<Real>* points, const Twiddles<Real, Step>& twiddles,
                                       const void* const* tables, const EarlierPasses& before) {
    using ToNext = Exchange<Real, Slots, Step, Next>;
    ToNext::open();
    twiddles.apply(points);
    ToNext::send(points);
    const Twiddles<Real, Next> next(tables[0], before);  // loads during the barrier
    ToNext::receive(points);
    run_from<Real, Next, Rest...>(points, next, tables + 1, before);
  }
};

}  // namespace stagefft::kernels
