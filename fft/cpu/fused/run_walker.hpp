#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/partition.hpp"
#include "fft/cpu/fused/run_buffer.hpp"
#include "plans/base/axes.hpp"
#include "plans/base/powers.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// Goes through the elements of a chunk's transforms in the input or in the output, one run at a
/// time. It skips those that the array lacks because of a Pad or a Crop.
class RunWalker {
 public:
  struct Loop {
    plans::Axis axis;
    std::int64_t buffer_stride = 0;
    std::int64_t sum_stride = 0;
  };

  /// `layout` is ChunkBuffer::layout. The partition must outlive the walker.
  RunWalker(const plans::Transform& transform, plans::Side side, const Partition& partition,
            const plans::Transform& layout);

  /// From one element of a run to the next.
  [[nodiscard]] Offsets stride() const {
    Offsets offsets;
    advance(offsets, loops_[along_], 1);
    return offsets;
  }
  /// How many elements of one transform it visits.
  [[nodiscard]] std::int64_t volume() const { return volume_; }

  /// Calls `visit(offsets, length)` for each run of the chunk. The same element of different terms
  /// of a sum is visited in the order of the terms, and never by two threads at once.
  /// `origin` is added to all the offsets.
  template <class Visit>
  void walk(const Chunk& chunk, const Offsets& origin, int threads, const Visit& visit) const {
    partition_.for_each_stretch(chunk, [&](Offsets start, std::int64_t place, std::int64_t count) {
      start.advance(origin);
      const std::int64_t step = adds_terms_ && threads > 1 ? 1 : count;
      for (std::int64_t each = 0; each < count; each += step) {
        walk(start, place + each, step, threads, visit);
        if (step < count) start.advance(partition_.across(), step);
      }
    });
  }

 private:
  /// Walks `count` evenly spaced transforms. The first has this `place` in the buffer, and begins
  /// at `start` in the user's arrays.
  template <class Visit>
  void walk(Offsets start, std::int64_t place, std::int64_t count, int threads,
            const Visit& visit) const {
    start.buffer = first_ + (place * loops_[across_].buffer_stride);
    start.sum = place * loops_[across_].sum_stride;
    const auto size = [&](std::size_t loop) {
      return loop == across_ ? count : loops_[loop].axis.size;
    };
    const std::int64_t pieces = plans::ceil_divide(size(along_), max_run_length);
    const std::int64_t tasks = count * volume_ / size(along_) * pieces;
    parallel_for(tasks, threads, [&](std::int64_t task, int /*thread*/) noexcept {
      Offsets base = start;
      std::int64_t begin = 0;
      for (std::size_t loop = 0; loop < loops_.size(); ++loop) {
        const std::int64_t steps = loop == along_ ? pieces : size(loop);
        if (loop == along_) {
          begin = task % steps * max_run_length;
        } else {
          advance(base, loops_[loop], task % steps);
        }
        task /= steps;
      }
      advance(base, loops_[along_], begin);
      visit(base, std::min(max_run_length, size(along_) - begin));
    });
  }

  static void advance(Offsets& offsets, const Loop& loop, std::int64_t steps) {
    offsets.advance(loop.axis, steps);
    offsets.buffer += steps * loop.buffer_stride;
    offsets.sum += steps * loop.sum_stride;
  }

  const Partition& partition_;
  /// Whether the transforms of a chunk are added to the same elements of the output.
  bool adds_terms_;
  /// The transformed axes and the loop over the transforms, fastest in the user's array first.
  std::vector<Loop> loops_;
  /// Which of the loops the runs lie along, and which leads from one transform to the next.
  std::size_t along_;
  std::size_t across_;
  std::int64_t volume_ = 1;
  /// Where the array's first element lies in a place of the buffer.
  std::int64_t first_ = 0;
};

}  // namespace stagefft::cpu
