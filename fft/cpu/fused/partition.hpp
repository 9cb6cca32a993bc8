#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "fft/cpu/fused/offsets.hpp"
#include "plans/base/axes.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// `count` transforms along Partition::across, starting with this term of this result.
struct Chunk {
  std::int64_t result;
  std::int64_t term;
  std::int64_t count;
};

/// How a pipeline's batch is cut up among chunks and threads.
///
/// - Each index of `batch` gives one *result*. With a Sum, it adds up one transform for each index
///   of `terms`.
/// - A *chunk* is the transforms that lie in scratch memory together. They are the same term of
///   consecutive results, or consecutive terms of one result.
/// - A *block* is the results that a chunk contributes to, and a *slice* is a range of terms.
/// - A *task* takes one block through one slice, a chunk at a time.
///
/// Only the thread counts depend on `most_threads`, so the order of a sum's additions does not.
struct Partition {
  Partition(const plans::Transform& transform, int most_threads);

  /// The axis that leads from one transform of a chunk to the next.
  [[nodiscard]] const plans::Axis& across() const { return across_terms ? terms : batch.front(); }
  [[nodiscard]] std::int64_t results_per_block() const { return across_terms ? 1 : capacity; }
  [[nodiscard]] std::int64_t terms_per_chunk() const { return across_terms ? capacity : 1; }
  [[nodiscard]] std::int64_t tasks() const { return blocks * slices; }

  /// The chunk of a block that starts with this term.
  [[nodiscard]] Chunk chunk(std::int64_t block, std::int64_t term) const {
    const std::int64_t result = block * results_per_block();
    const std::int64_t rest = across_terms ? terms.size - term : plans::volume(batch) - result;
    return {result, term, std::min(rest, capacity)};
  }

  /// A chunk may run past the end of the fastest batch axis, so its transforms need not be evenly
  /// spaced in the user's arrays. This calls `visit(start, place, count)` for each *stretch* in
  /// which they are. `place` counts the chunk's transforms before the stretch.
  template <class Visit>
  void for_each_stretch(const Chunk& chunk, const Visit& visit) const {
    const std::int64_t size = across().size;
    for (std::int64_t place = 0, count = 0; place < chunk.count; place += count) {
      std::int64_t result = chunk.result + place;
      count = std::min(chunk.count - place, size - (across_terms ? chunk.term : result % size));
      Offsets start;
      start.advance(terms, chunk.term);
      for (const plans::Axis& axis : batch) {
        start.advance(axis, result % axis.size);
        result /= axis.size;
      }
      visit(start, place, count);
    }
  }

  /// The batch axes, fastest first. There is at least one.
  std::vector<plans::Axis> batch;
  /// The summed axis. Its size is 1 if there is no Sum.
  plans::Axis terms;
  /// Whether a chunk holds terms of one result, rather than several results.
  bool across_terms = false;
  /// Whether the transforms of a chunk share cache lines in the input or the output.
  bool interleaved = false;
  /// The most transforms in a chunk.
  std::int64_t capacity = 1;
  std::int64_t blocks = 1;
  /// The terms are cut into several slices only if the blocks are too few to occupy many threads.
  std::int64_t slices = 1;
  std::int64_t terms_per_slice = 1;
  /// How many threads take whole tasks, and how many work on each chunk together. At least one of
  /// the two is 1.
  int threads = 1;
  int inner_threads = 1;
};

}  // namespace stagefft::cpu
