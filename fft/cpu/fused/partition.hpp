#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fft/cpu/fused/offsets.hpp"
#include "plans/base/axes.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// `count` steps along Partition::across, with every channel of each.
struct Chunk {
  /// Of its first transform, in the user's arrays.
  Offsets start{};
  std::int64_t count;
};

/// How a pipeline's batch is cut up among chunks and threads.
///
/// - Each index of `batch` and `channels` gives one *result*. With a Sum, it adds up one transform
///   for each index of `terms`.
/// - A *chunk* is the transforms that lie in scratch memory together. They are the same term of
///   consecutive results, or consecutive terms of one result, for every channel.
/// - A *block* is the results that a chunk contributes to, and a *slice* is a range of terms.
/// - A *task* takes one block through one slice, a chunk at a time.
///
/// Only the thread counts depend on `most_threads`, so the order of a sum's additions does not.
struct Partition {
  Partition(const plans::Transform& transform, int most_threads);

  /// The axis that leads from one transform of a chunk to the next.
  [[nodiscard]] const plans::Axis& across() const { return across_terms ? terms : batch.front(); }
  /// How far a block goes along the first batch axis.
  [[nodiscard]] std::int64_t block_width() const { return across_terms ? 1 : capacity; }
  [[nodiscard]] std::int64_t results_per_block() const { return block_width() * channels.size; }
  [[nodiscard]] std::int64_t terms_per_chunk() const { return across_terms ? capacity : 1; }
  [[nodiscard]] std::int64_t tasks() const { return blocks * slices; }

  /// The count of the last chunk along `across`. All others are full.
  [[nodiscard]] std::int64_t last_count() const { return ((across().size - 1) % capacity) + 1; }

  /// The chunk of a block that starts with this term.
  [[nodiscard]] Chunk chunk(std::int64_t block, std::int64_t term) const;

  /// The batch axes, fastest first. There is at least one.
  std::vector<plans::Axis> batch;
  /// A batch axis of a few interleaved transforms, which share cache lines and so go in one chunk.
  /// It is not in `batch`, and its size is 1 if there is none.
  plans::Axis channels{};
  /// The summed axis. Its size is 1 if there is no Sum.
  plans::Axis terms;
  /// Whether a chunk holds terms of one result, rather than several results.
  bool across_terms = false;
  /// Whether the transforms along `across` share cache lines in the input or the output.
  bool interleaved = false;
  /// The count of a full chunk.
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

/// The position in the batch of an axis that can be Partition::channels, if there is one.
std::optional<std::size_t> find_channels(const plans::Transform& transform);

}  // namespace stagefft::cpu
