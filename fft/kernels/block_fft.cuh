// Runs all the steps of one pass, with an exchange between each two. The points start and end in
// registers.
#pragma once

#include "fft/kernels/exchange.cuh"
#include "fft/kernels/twiddles.cuh"

namespace stagefft::kernels {

/// A forward transform of every line in a tile. Points enter in the layout of step `First` and
/// leave in that of step `Last`.
template <class FirstStep, class... LaterSteps>
struct BlockFft {
  using First = FirstStep;
  using Last = LastOf<FirstStep, LaterSteps...>;
  static constexpr int stages = Last::first_stage + Last::stages;
  /// The most that any step uses.
  static constexpr int registers = largest(First::registers, LaterSteps::registers...);
  static constexpr int threads = First::block_threads;
  static constexpr int blocks = First::Blocks::size;
  static constexpr int tile_digits =
      First::Registers::count + First::Threads::count + First::Blocks::count;

  /// `tables` has each step's table of roots. See Twiddles for `before`. Each round of the first
  /// step begins with `fill(first)`, so its points need not exist any sooner.
  template <class Real, class EarlierPasses, class Fill>
  static STAGEFFT_INLINE void run(Complex<Real>* points, const void* const* tables,
                                  const EarlierPasses& before, Trades& trades, Fill fill) {
    run_from<NoExchange, First, LaterSteps...>(points, tables, before, trades, fill);
  }

  /// Must come between two runs, so that the second overwrites no slot that the first has yet to
  /// read. It waits only for the warp, unless slots pass between warps or `WholeBlock` is set.
  template <bool WholeBlock>
  static STAGEFFT_INLINE void finish_reading() {
    if constexpr (WholeBlock || blocks > 1 ||
                  !is_same<typename First::Slots, typename Last::Slots> ||
                  (crosses_warps<First, LaterSteps> || ...)) {
      block::barrier();
    } else {
      block::warp_barrier();
    }
  }

 private:
  /// Runs `Step`, whose points come through the exchange `In`, and then the steps after it.
  template <class In, class Step, class... Rest, class Real, class EarlierPasses, class Fill>
  static STAGEFFT_INLINE void run_from(Complex<Real>* points, const void* const* tables,
                                       const EarlierPasses& before, Trades& trades,
                                       [[maybe_unused]] Fill fill) {
    constexpr bool is_first = is_same<In, NoExchange>;
    using Out =
        Select<sizeof...(Rest) == 0, NoExchange, Exchange<Real, Step, FirstOf<Rest..., Step>>>;
    // The first round's roots load during the wait, unless they would take too many registers.
    Twiddles<Real, Step, EarlierPasses> twiddles(tables[0], before, 0);
    constexpr bool early = decltype(twiddles)::rows * sizeof(Complex<Real>) <= 96;
    In::wait(trades);
    STAGEFFT_UNROLL
    for (int first = 0; first < Step::registers; first += Step::Registers::size) {
      // Opening before the last round's arithmetic hides the wait for the other blocks.
      const bool opens = first + Step::Registers::size == Step::registers;
      if (!Step::holds(first)) {
        // Otherwise the compiler would keep what these registers held in the step before.
        STAGEFFT_UNROLL
        for (int reg = 0; reg < Step::Registers::size; ++reg) points[first + reg] = {};
        if (opens) Out::open(trades, !is_first);
        continue;
      }
      if (first > 0 || !early) twiddles = {tables[0], before, first};
      if constexpr (is_first) {
        fill(first);
      } else {
        In::receive(points, first);
      }
      if (opens) Out::open(trades, !is_first);
      twiddles.apply(points);
      if (!Out::changes_slots) Out::send(points, first);
    }
    if constexpr (Out::changes_slots) {
      Out::wait_until_open();
      Step::template for_each_register<Step::Registers::size>(
          [&](int first) { Out::send(points, first); });
    }
    if constexpr (sizeof...(Rest) > 0)
      run_from<Out, Rest...>(points, tables + 1, before, trades, fill);
  }
};

}  // namespace stagefft::kernels
