// Several passes in one launch, so that what each writes is still in L2 when the next reads it.
//
// The tiles of all the passes fall into groups, and a group of one pass reads only what the same
// group of the pass before has written. Groups take turns in the slots of a ring.
//
// A block does not use its own index. It draws a ticket, and the tickets list the tiles in an order
// in which each comes after all that it waits for. So a block waits only for blocks that are
// already running, and the launch finishes however few run at once and in whatever order.
#pragma once

#include "fft/kernels/divide.cuh"

namespace stagefft::kernels {

/// One block's part in a launch of `Count` passes.
template <int Count>
class Turn {
 public:
  /// Tickets come in rounds, with one for each pass that is under way, later passes first. Each
  /// pass starts `lead` rounds after the one before. The end is the mirror image of the start.
  STAGEFFT_INLINE explicit Turn(const JoinArguments& join) : join_(join) {
    const unsigned ticket = block::broadcast(block::thread() == 0 ? block::draw(join.counters) : 0);
    const unsigned turns = join.groups * join.group_turns;  // of each pass
    const unsigned from_end = (Count * turns) - 1 - ticket;
    const bool late = from_end < ticket;
    unsigned rest = late ? from_end : ticket;
    unsigned turn = 0;
    STAGEFFT_UNROLL
    for (unsigned under_way = 1; under_way <= Count; ++under_way) {
      if (under_way == Count || rest < under_way * join.lead) {
        pass_ = under_way - 1 - (rest % under_way);
        turn = (rest / under_way) + (rest % under_way * join.lead);
        break;
      }
      rest -= under_way * join.lead;
    }
    if (late) {
      pass_ = Count - 1 - pass_;
      turn = turns - 1 - turn;
    }

    const unsigned group = divide(turn, join.per_group_turns);
    const unsigned in_group = turn - (group * join.group_turns);
    idles_ = in_group >= join.tiles[pass_];
    tile_ = (group * join.tiles[pass_]) + in_group;
    lap_ = divide(group, join.per_buffers);
    slot_ = group - (lap_ * join.buffers);
  }

  [[nodiscard]] STAGEFFT_INLINE bool idles() const { return idles_; }
  [[nodiscard]] STAGEFFT_INLINE int pass() const { return static_cast<int>(pass_); }
  [[nodiscard]] STAGEFFT_INLINE unsigned tile() const { return tile_; }
  [[nodiscard]] STAGEFFT_INLINE long long slot_offset() const { return slot_ * join_.buffer_bytes; }

  // All of a block's threads call these.

  STAGEFFT_INLINE void wait_until_free() const {
    if (lap_ > 0) wait(Count - 1, lap_);
  }
  STAGEFFT_INLINE void wait_for(int pass) const { wait(pass, lap_ + 1); }

  /// Says that this tile is done with the slot.
  STAGEFFT_INLINE void report(int pass) const {
    block::barrier();
    if (block::thread() == 0) block::increment_release(counter(pass));
  }
  STAGEFFT_INLINE void report_read() const {
    if (join_.buffers < join_.groups) report(Count - 1);
  }

 private:
  [[nodiscard]] STAGEFFT_INLINE unsigned* counter(int pass) const {
    return &join_.counters[1 + (Count * slot_)] + pass;
  }

  /// A slot's counters add up over its laps.
  STAGEFFT_INLINE void wait(int pass, unsigned laps) const {
    if (block::thread() == 0) {
      while (block::load_acquire(counter(pass)) < laps * join_.tiles[pass]) {
      }
    }
    block::barrier();
  }

  const JoinArguments& join_;
  unsigned pass_ = 0;
  bool idles_;
  unsigned tile_;
  unsigned lap_;
  unsigned slot_;
};

}  // namespace stagefft::kernels
