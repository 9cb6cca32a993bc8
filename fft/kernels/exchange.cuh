// Moves a tile from one step's layout to the next through shared memory.
//
// An element has the same slot in every exchange. A thread therefore overwrites only slots that it
// was the last to read, and one barrier for each exchange is enough.
#pragma once

#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

template <class Slots, class From, class To>
struct Exchange {
  template <class Real>
  static STAGEFFT_INLINE void send(const Complex<Real>* points) {
    const unsigned first = From::template of_thread<Slots>();
    STAGEFFT_UNROLL
    for (int index = 0; index < From::Registers::size; ++index) {
      block::store_shared(first + From::template of_register<Slots>(index), points[index]);
    }
  }

  template <class Real>
  static STAGEFFT_INLINE void receive(Complex<Real>* points) {
    if constexpr (stays_in_warps()) {
      block::warp_barrier();
    } else {
      block::barrier();
    }
    const unsigned first = To::template of_thread<Slots>();
    STAGEFFT_UNROLL
    for (int index = 0; index < To::Registers::size; ++index) {
      points[index] = block::load_shared<Real>(first + To::template of_register<Slots>(index));
    }
  }

 private:
  static constexpr bool stays_in_warps() {
    for (int position = 5; 1 << position < From::Threads::size; ++position) {
      if (From::Threads::at(position) != To::Threads::at(position)) return false;
    }
    return true;
  }
};

}  // namespace stagefft::kernels
