// Moves a tile from one step's layout to the next through shared memory.
//
// A point keeps its slot from one exchange to the next. A thread therefore overwrites only slots
// that it was the last to read, and one barrier for each exchange is enough. The blocks of a
// cluster trade points in the first exchange, when no slot is in use yet.
//
// Only a last step with no stages may have slots of its own, at the price of a second barrier.
#pragma once

#include "fft/kernels/tile.cuh"

namespace stagefft::kernels {

/// Whether any point moves to another warp.
template <class From, class To>
inline constexpr bool crosses_warps = !From::Threads::template has_warps_of<typename To::Threads> ||
                                      !To::Threads::template has_warps_of<typename From::Threads>;

/// All threads call `open`, `wait_until_open` and `wait`, once each and in that order. `send` and
/// `receive` move the registers of the round that begins with register `first`.
template <class Real, class From, class To>
class Exchange {
 public:
  /// If so, the whole block must have received its points before any thread sends.
  static constexpr bool changes_slots = !is_same<typename From::Slots, typename To::Slots>;

  static STAGEFFT_INLINE void open() {
    if constexpr (between_blocks) {
      static_assert(From::first_stage == 0 && From::stages > 0);
      block::open_to_cluster();
    }
  }

  /// Comes before any `send`. In a cluster, it waits until every block has called `open`.
  static STAGEFFT_INLINE void wait_until_open() {
    if constexpr (between_blocks) block::wait_until_cluster_is_open();
  }

  static STAGEFFT_INLINE void send(const Complex<Real>* points, int first) {
    const int slot = From::template of_thread<LocalSlot>(first);
    STAGEFFT_UNROLL
    for (int reg = 0; reg < From::Registers::size; ++reg) {
      const int offset = From::template of_register<LocalSlot>(reg);
      if constexpr (between_blocks) {
        const int rank = From::template of_register<typename To::Blocks>(reg);
        block::store_in_cluster(rank, slot, offset, points[first + reg]);
      } else {
        block::store_shared(slot + offset, points[first + reg]);
      }
    }
  }

  /// Comes between the last `send` and the first `receive`.
  static STAGEFFT_INLINE void wait() {
    if constexpr (between_blocks) {
      constexpr int bytes = To::Registers::size * To::Threads::size * sizeof(Complex<Real>);
      block::wait_for_cluster_stores(bytes);
    } else if constexpr (crosses_warps<From, To>) {
      block::barrier();
    } else {
      block::warp_barrier();
    }
  }

  static STAGEFFT_INLINE void receive(Complex<Real>* points, int first) {
    const int slot = To::template of_thread<LocalSlot>(first);
    STAGEFFT_UNROLL
    for (int reg = 0; reg < To::Registers::size; ++reg) {
      points[first + reg] =
          block::load_shared<Real>(slot + To::template of_register<LocalSlot>(reg));
    }
  }

 private:
  static constexpr bool between_blocks = !is_same<typename From::Blocks, typename To::Blocks>;

  /// A coordinate: the slot within the block that receives the point.
  struct LocalSlot {
    static constexpr int weight(int digit) {
      return To::Blocks::weight(digit) == 0 ? To::Slots::weight(digit) : 0;
    }
  };
};

/// Takes the place of an Exchange before the first step, and after the last.
struct NoExchange {
  static constexpr bool changes_slots = false;
  static STAGEFFT_INLINE void open() {}
  static STAGEFFT_INLINE void wait_until_open() {}
  static STAGEFFT_INLINE void send(const void* /*points*/, int /*first*/) {}
  static STAGEFFT_INLINE void wait() {}
  static STAGEFFT_INLINE void receive(void* /*points*/, int /*first*/) {}
};

}  // namespace stagefft::kernels
