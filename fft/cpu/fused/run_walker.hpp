#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <stagefft/operations.hpp>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/run_buffer.hpp"
#include "plans/base/axes.hpp"
#include "plans/base/powers.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// Where one element lies in each array, in elements of that array.
struct Offsets {
  void advance(const plans::Axis& axis, std::int64_t steps) {
    in += steps * axis.in_stride;
    out += steps * axis.out_stride;
    for (int number = 0; number < axis.index_strides.count(); ++number) {
      affine_indices[number] += steps * axis.index_strides[number];
    }
  }

  std::int64_t in = 0;
  std::int64_t out = 0;
  /// In the chunk's buffer, and in the sums of the chunk's block.
  std::int64_t buffer = 0;
  std::int64_t sum = 0;
  /// The value of each affine index. An operation has at most one, except for a Function, which the
  /// CPU refuses.
  std::array<std::int64_t, max_operations> affine_indices{};
};

/// Goes through the elements of a chunk's transforms in the input or in the output, one run at a
/// time. It skips those that the array lacks because of a Pad or a Crop.
class RunWalker {
 public:
  struct Loop {
    plans::Axis axis;
    std::int64_t buffer_stride = 0;
    std::int64_t sum_stride = 0;
    /// Index i in the user's array is index (first + i) mod period in the buffer. This expresses
    /// both a Crop and a Shift.
    std::int64_t first = 0;
    std::int64_t period = 1;
  };

  /// `across` leads from one transform to the next in the user's arrays. `layout` is
  /// ChunkBuffer::layout.
  RunWalker(const plans::Transform& transform, plans::Side side, const plans::Axis& across,
            const plans::Transform& layout);

  /// The loop along which the runs lie.
  [[nodiscard]] const Loop& along() const { return loops_[along_]; }
  /// How many elements of one transform it visits.
  [[nodiscard]] std::int64_t volume() const { return volume_; }

  /// Calls `visit(offsets, length)` for each run of `count` transforms. The first transform is in
  /// slot number `slot` of the buffer, and starts at `start` in the user's arrays. On a single
  /// thread, the same element of different transforms is visited in the order of the transforms,
  /// which fixes the order of a sum.
  template <class Visit>
  void walk(Offsets start, std::int64_t slot, std::int64_t count, int threads,
            const Visit& visit) const {
    start.buffer = slot * loops_[across_].buffer_stride;
    start.sum = slot * loops_[across_].sum_stride;
    const auto size = [&](std::size_t loop) {
      return loop == across_ ? count : loops_[loop].axis.size;
    };
    const std::int64_t pieces = plans::ceil_divide(size(along_), max_run_length);
    const std::int64_t tasks = count * volume_ / size(along_) * pieces;
    parallel_for(tasks, threads, [&](std::int64_t task, int /*thread*/) noexcept {
      Offsets line = start;
      std::int64_t begin = 0;
      for (std::size_t loop = 0; loop < loops_.size(); ++loop) {
        const std::int64_t steps = loop == along_ ? pieces : size(loop);
        if (loop == along_) {
          begin = task % steps * max_run_length;
        } else {
          advance(line, loops_[loop], task % steps);
        }
        task /= steps;
      }
      const std::int64_t end = std::min(begin + max_run_length, size(along_));
      // A run is cut in two where its index in the buffer wraps around.
      const std::int64_t wrap = std::clamp(along().period - along().first, begin, end);
      for (const auto& [from, to] : {std::array{begin, wrap}, std::array{wrap, end}}) {
        if (from == to) continue;
        Offsets run = line;
        advance(run, along(), from);
        visit(run, to - from);
      }
    });
  }

 private:
  static void advance(Offsets& offsets, const Loop& loop, std::int64_t steps) {
    const std::int64_t index = loop.first + steps;
    offsets.advance(loop.axis, steps);
    offsets.buffer += (index < loop.period ? index : index - loop.period) * loop.buffer_stride;
    offsets.sum += steps * loop.sum_stride;
  }

  /// The transformed axes and the loop over the transforms, fastest in the user's array first.
  std::vector<Loop> loops_;
  /// Which of the loops the runs lie along, and which leads from one transform to the next.
  std::size_t along_;
  std::size_t across_;
  std::int64_t volume_ = 1;
};

}  // namespace stagefft::cpu
