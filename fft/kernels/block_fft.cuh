// The stages of one pass, from registers to registers.
#pragma once

#include "fft/kernels/exchange.cuh"
#include "fft/kernels/twiddles.cuh"

namespace stagefft::kernels {

/// A forward transform of every line in a tile. Points enter in the layout of step `First` and
/// leave in that of step `Last`.
template <class Slots, class FirstStep, class... LaterSteps>
struct BlockFft {
  using First = FirstStep;
  using Last = decltype((FirstStep{}, ..., LaterSteps{}));
  static constexpr int stages = Last::first_stage + Last::stages;
  static constexpr int registers = First::Registers::size;
  static constexpr int threads = First::Threads::size;
  static constexpr int lines = (registers * threads) >> stages;

  template <class Real, class History>
  static STAGEFFT_INLINE void run(Complex<Real>* points, const void* const* tables,
                                  const History& history) {
    Twiddles<Real, First>(tables[0], history).apply(points);
    run_after<First, LaterSteps...>(points, tables + 1, history);
  }

 private:
  template <class Done, class Real, class History>
  static STAGEFFT_INLINE void run_after(Complex<Real>* /*points*/, const void* const* /*tables*/,
                                        const History& /*history*/) {}

  template <class Done, class Next, class... Rest, class Real, class History>
  static STAGEFFT_INLINE void run_after(Complex<Real>* points, const void* const* tables,
                                        const History& history) {
    Exchange<Slots, Done, Next>::send(points);
    const Twiddles<Real, Next> twiddles(tables[0], history);  // in flight during the barrier
    Exchange<Slots, Done, Next>::receive(points);
    twiddles.apply(points);
    run_after<Next, Rest...>(points, tables + 1, history);
  }
};

}  // namespace stagefft::kernels
