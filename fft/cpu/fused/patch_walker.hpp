#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"
#include "fft/cpu/fused/chunk_layout.hpp"
#include "fft/cpu/fused/offsets.hpp"
#include "fft/cpu/fused/partition.hpp"
#include "plans/base/powers.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// Goes through the elements of a chunk, one patch at a time.
class PatchWalker {
 public:
  /// For the elements that the input or the output has. It skips those that the array lacks because
  /// of a Pad or a Crop.
  static PatchWalker of_port(const plans::Transform& transform, plans::Side side,
                             const Partition& partition, const ChunkLayout& layout);
  /// For the frequencies of a filter. Its affine index leads into the filter's spectra, and moves
  /// by `unit` elements for each step that it makes along the batch.
  static PatchWalker of_filter(const plans::Transform& transform, const plans::Filtering& filter,
                               std::int64_t unit, const Partition& partition,
                               const ChunkLayout& layout);

  /// Calls `visit(patches)` for each patch. The same element of different terms of a sum is visited
  /// in the order of the terms, and never by two threads at once.
  template <class Visit>
  void walk(Chunk chunk, int threads, const Visit& visit) const {
    chunk.start.buffer += first_;
    const std::int64_t step = adds_terms_ && threads > 1 ? 1 : chunk.count;
    for (std::int64_t each = 0; each < chunk.count; each += step) {
      walk_together(chunk.start, step, threads, visit);
      chunk.start.advance(across_, step);
    }
  }

 private:
  struct Loop {
    /// If it `runs_across` the transforms, this is multiplied by the count of the chunk.
    std::int64_t size = 1;
    Offsets stride{};
    bool runs_across = false;
    /// How many of its indices a patch has.
    std::int64_t step = 1;

    [[nodiscard]] std::int64_t size_for(std::int64_t count) const {
      return runs_across ? size * count : size;
    }
  };

  /// The loops are fastest first.
  PatchWalker(const std::vector<Loop>& loops, std::int64_t capacity);

  template <class Visit>
  void walk_together(const Offsets& start, std::int64_t count, int threads,
                     const Visit& visit) const {
    std::int64_t tasks = 1;
    for (const Loop& loop : loops_) tasks *= plans::ceil_divide(loop.size_for(count), loop.step);
    parallel_for(tasks, threads, [&](std::int64_t task, int /*thread*/) noexcept {
      Offsets first = start;
      PatchSize size{};
      for (const Loop& loop : loops_) {
        const std::int64_t all = loop.size_for(count);
        std::int64_t index = 0;
        if (all > loop.step) {
          const std::int64_t steps = plans::ceil_divide(all, loop.step);
          index = task % steps * loop.step;
          task /= steps;
          first.advance(loop.stride, index);
        }
        if (&loop == &loops_[along_]) size.length = std::min(loop.step, all - index);
        if (&loop == &loops_[down_]) size.rows = std::min(loop.step, all - index);
      }
      visit(Patches{size, first, loops_[along_].stride, loops_[down_].stride});
    });
  }

  /// There are at least two.
  std::vector<Loop> loops_;
  /// Which of them the rows of a patch lie along, and which leads from row to row.
  std::size_t along_ = 0;
  std::size_t down_ = 0;
  /// From one transform to the next.
  Offsets across_{};
  /// Whether the transforms of a chunk are added to the same elements of the output.
  bool adds_terms_ = false;
  /// Where the array's first element lies in the buffer.
  std::int64_t first_ = 0;
};

}  // namespace stagefft::cpu
