// Moves a tile from one step's layout to the next through shared memory.
//
// A point normally keeps its slot from one exchange to the next. A thread therefore overwrites only
// slots that it was the last to read, and one barrier for each exchange is enough. An exchange that
// gives the points other slots, as a trade does, must also wait until the old ones have been read.
#pragma once

#include "fft/kernels/tile.cuh"
#include "fft/kernels/trades.cuh"

namespace stagefft::kernels {

/// Whether any point moves to another warp.
template <class From, class To>
inline constexpr bool crosses_warps = !From::Threads::template has_warps_of<typename To::Threads> ||
                                      !To::Threads::template has_warps_of<typename From::Threads>;

/// `send` and `receive` move the registers of the round that begins with register `first`.
template <class Real, class From, class To>
class Exchange {
  static constexpr bool is_trade = !is_same<typename From::Blocks, typename To::Blocks>;

 public:
  /// If so, a thread calls `open` once it has received all its points for `From`, and
  /// `wait_until_open` before it sends any.
  static constexpr bool changes_slots =
      is_trade || !is_same<typename From::Slots, typename To::Slots>;

  static STAGEFFT_INLINE void open(const Trades& trades, bool after_exchange) {
    if constexpr (is_trade) trades.open(after_exchange);
  }

  static STAGEFFT_INLINE void wait_until_open() {
    if constexpr (is_trade) {
      Trades::wait_until_open();
    } else {
      block::barrier();
    }
  }

  static STAGEFFT_INLINE void send(const Complex<Real>* points, int first) {
    const int slot = From::template of_thread<LocalSlot>(first);
    STAGEFFT_UNROLL
    for (int reg = 0; reg < From::Registers::size; ++reg) {
      const int offset = From::template of_register<LocalSlot>(reg);
      if constexpr (is_trade) {
        const int rank = From::template of_register<typename To::Blocks>(reg);
        block::store_in_cluster(rank, slot, offset, points[first + reg]);
      } else {
        block::store_shared(slot + offset, points[first + reg]);
      }
    }
  }

  /// Comes between the last `send` and the first `receive`.
  static STAGEFFT_INLINE void wait(Trades& trades) {
    if constexpr (is_trade) {
      trades.wait<Real, To>();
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
  static STAGEFFT_INLINE void open(const Trades& /*trades*/, bool /*after_exchange*/) {}
  static STAGEFFT_INLINE void send(const void* /*points*/, int /*first*/) {}
  static STAGEFFT_INLINE void wait(Trades& /*trades*/) {}
};

}  // namespace stagefft::kernels
