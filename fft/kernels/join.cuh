// Orders the tiles of several passes that share one launch, so that what each pass writes is still
// in L2 when the next reads it.
//
// The data is divided into *groups*. In a group, each pass reads only what the pass before has
// written in that group. Group g uses *buffer* g mod `buffers`, which has a counter of finished
// tiles for each pass. If the passes meet in a ring, the buffer also holds the data between them.
//
// A block ignores its own index and takes a *ticket* from an atomic counter. The tickets list the
// tiles in an order in which each comes after all that it waits for. So a block waits only for
// blocks that are already running, and the launch finishes however few run at once and in whatever
// order.
#pragma once

#include "fft/kernels/divide.cuh"

namespace stagefft::kernels {

/// One block's ticket in a launch of `Count` passes: which tile it runs, and what it waits for.
template <int Count>
class Ticket {
 public:
  /// Takes the next ticket. In each of its *turns* a pass runs one tile, or idles. Each pass starts
  /// `lead` turns after the one before. The passes that are active then alternate, later ones
  /// first. For passes A and B with 4 turns each and a lead of 2, the order is
  ///
  ///   A0 A1 B0 A2 B1 A3 B2 B3.
  ///
  /// Read backwards, with passes and turns numbered from the other end, that is the same list. So a
  /// ticket in the second half is decoded as its counterpart in the first.
  STAGEFFT_INLINE explicit Ticket(const JoinArguments& join) : join_(join) {
    const unsigned ticket =
        block::broadcast(block::thread() == 0 ? block::fetch_increment(join.counters) : 0);
    const unsigned turns = join.groups * join.group_turns;  // of each pass
    const unsigned from_end = (Count * turns) - 1 - ticket;
    const bool second_half = from_end < ticket;
    unsigned rest = second_half ? from_end : ticket;
    unsigned turn = 0;
    STAGEFFT_UNROLL
    for (unsigned active = 1; active <= Count; ++active) {
      if (active == Count || rest < active * join.lead) {
        pass_ = active - 1 - (rest % active);
        turn = (rest / active) + (rest % active * join.lead);
        break;
      }
      rest -= active * join.lead;
    }
    if (second_half) {
      pass_ = Count - 1 - pass_;
      turn = turns - 1 - turn;
    }

    group_ = divide(turn, join.per_group_turns);
    tile_ = turn - (group_ * join.group_turns);
    idles_ = tile_ >= join.tiles[pass_];
    tile_among_all_ = (group_ * join.tiles[pass_]) + tile_;
    lap_ = divide(group_, join.per_buffers);
    buffer_ = group_ - (lap_ * join.buffers);
  }

  [[nodiscard]] STAGEFFT_INLINE bool idles() const { return idles_; }
  [[nodiscard]] STAGEFFT_INLINE int pass() const { return static_cast<int>(pass_); }
  [[nodiscard]] STAGEFFT_INLINE unsigned tile_among_all() const { return tile_among_all_; }
  [[nodiscard]] STAGEFFT_INLINE unsigned group() const { return group_; }
  /// Within the group.
  [[nodiscard]] STAGEFFT_INLINE unsigned tile() const { return tile_; }
  [[nodiscard]] STAGEFFT_INLINE long long buffer_offset() const {
    return buffer_ * join_.buffer_bytes;
  }

  /// Whether the last pass is known to have read the group that had this buffer before. Asking
  /// while the tile's loads are in flight hides the trip to L2. Only thread 0 gets an answer.
  [[nodiscard]] STAGEFFT_INLINE bool buffer_is_free() const {
    return lap_ > 0 && block::thread() == 0 && has_finished(Count - 1, lap_);
  }

  // These have barriers, so all of a block's threads must call them.

  /// Waits until the buffer is free. `was_free` is what `buffer_is_free` has said.
  STAGEFFT_INLINE void wait_for_free_buffer(bool was_free) const {
    if (lap_ > 0) wait(Count - 1, lap_, was_free);
  }
  /// Waits until that pass has finished this group.
  STAGEFFT_INLINE void wait_for(int pass) const { wait(pass, lap_ + 1, false); }

  /// Counts this tile as finished with the buffer.
  STAGEFFT_INLINE void report(int pass) const {
    block::barrier();
    if (block::thread() == 0) block::increment_release(counter(pass));
  }
  /// The same for the last pass, whose count matters only if buffers are reused.
  STAGEFFT_INLINE void report_read() const {
    if (join_.buffers < join_.groups) report(Count - 1);
  }

 private:
  [[nodiscard]] STAGEFFT_INLINE unsigned* counter(int pass) const {
    return &join_.counters[1 + (Count * buffer_)] + pass;
  }

  /// Whether the pass has finished `laps` groups in this buffer. Counters are not reset between
  /// groups, so they hold the total.
  [[nodiscard]] STAGEFFT_INLINE bool has_finished(int pass, unsigned laps) const {
    return block::load_acquire(counter(pass)) >= laps * join_.tiles[pass];
  }

  STAGEFFT_INLINE void wait(int pass, unsigned laps, bool known) const {
    if (block::thread() == 0 && !known) {
      while (!has_finished(pass, laps)) {
      }
    }
    block::barrier();
  }

  const JoinArguments& join_;
  unsigned pass_ = 0;
  bool idles_;
  unsigned tile_among_all_;
  unsigned group_;
  unsigned tile_;
  /// How many groups have used the buffer before this one.
  unsigned lap_;
  unsigned buffer_;
};

}  // namespace stagefft::kernels
