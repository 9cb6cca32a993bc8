// Moves a tile from one step's layout to the next through shared memory.
//
// A point keeps its slot from one exchange to the next. A thread therefore overwrites only slots
// that it was the last to read, and one barrier for each exchange is enough. The blocks of a
// cluster trade points in the first exchange, when no slot is in use yet.
#pragma once

#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// Whether any point moves to another warp. The lowest five thread bits pick the lane.
template <class From, class To>
inline constexpr bool crosses_warps = !From::Threads::template agrees_from<typename To::Threads>(5);

template <class Real, class Slots, class From, class To>
class Exchange {
 public:
  /// In a cluster, `send` waits until every block has called this, so call it well before.
  static STAGEFFT_INLINE void open() {
    if constexpr (between_blocks) {
      static_assert(From::first_stage == 0 && From::stages > 0);
      block::open_to_cluster();
    }
  }

  static STAGEFFT_INLINE void send(const Complex<Real>* points) {
    if constexpr (between_blocks) block::wait_until_cluster_is_open();
    const int first = From::template of_thread<LocalSlot>();
    STAGEFFT_UNROLL
    for (int reg = 0; reg < From::Registers::size; ++reg) {
      const int offset = From::template of_register<LocalSlot>(reg);
      if constexpr (between_blocks) {
        const int rank = From::template of_register<typename To::Blocks>(reg);
        block::store_in_cluster(rank, first, offset, points[reg]);
      } else {
        block::store_shared(first + offset, points[reg]);
      }
    }
  }

  static STAGEFFT_INLINE void receive(Complex<Real>* points) {
    if constexpr (between_blocks) {
      constexpr int bytes = To::Registers::size * To::Threads::size * sizeof(Complex<Real>);
      block::wait_for_cluster_stores(bytes);
    } else if constexpr (crosses_warps<From, To>) {
      block::barrier();
    } else {
      block::warp_barrier();
    }
    const int first = To::template of_thread<LocalSlot>();
    STAGEFFT_UNROLL
    for (int reg = 0; reg < To::Registers::size; ++reg) {
      points[reg] = block::load_shared<Real>(first + To::template of_register<LocalSlot>(reg));
    }
  }

 private:
  static constexpr bool between_blocks =
      !From::Blocks::template agrees_from<typename To::Blocks>(0);

  /// A coordinate: the slot within the block that receives the point.
  struct LocalSlot {
    static constexpr int weight(int bit) {
      return To::Blocks::weight(bit) == 0 ? Slots::weight(bit) : 0;
    }
  };
};

}  // namespace stagefft::kernels
