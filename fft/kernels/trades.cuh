// A *trade* is an exchange in which points move between the blocks of a cluster.
//
// Each block *opens* once it has no more use for what is in its shared memory. When all have
// opened, threads store their points straight into the blocks that need them. A block then waits
// for its own points alone. It may end while its stores to others are still on their way.
#pragma once

#include "fft/kernels/block.cuh"

namespace stagefft::kernels {

/// One thread's part in all the trades of its block. For each, every thread calls `open`,
/// `wait_until_open` and `wait`, in that order, with its stores before the last.
class Trades {
 public:
  /// `after_exchange` says whether points may have passed through shared memory other than by a
  /// trade.
  STAGEFFT_INLINE void open(bool after_exchange) const {
    if (done_ == 0) block::start_counting_bytes();
    if (done_ > 0 || after_exchange) block::release_shared_memory();
    block::open_to_cluster();
  }

  static STAGEFFT_INLINE void wait_until_open() { block::wait_until_cluster_is_open(); }

  /// Waits for all the points that the block holds during `Step`.
  template <class Real, class Step>
  STAGEFFT_INLINE void wait() {
    constexpr int bytes = Step::Registers::size * Step::Threads::size * sizeof(Complex<Real>);
    block::wait_for_cluster_stores(bytes, done_++);
  }

 private:
  unsigned done_ = 0;
};

}  // namespace stagefft::kernels
