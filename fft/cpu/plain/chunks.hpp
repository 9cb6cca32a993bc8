#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// Cuts a batch into *chunks* that fit in cache. Each chunk goes through all of its sweeps before
/// the next one starts. So small transforms with several axes stay in cache between sweeps, the
/// Nyquist plane does not grow with the batch, and the next chunk can be prefetched. The cut does
/// not depend on the number of threads.
struct Chunks {
  Chunks(const plans::Transform& transform, int lanes, int most_threads);

  /// The loops over the chunks, with strides in reals. The first runs along the one batch axis that
  /// is cut. Empty if the batch is not cut at all.
  std::vector<plans::Axis> loops{};
  /// The transform of one chunk.
  plans::Transform full;
  /// That of the last chunk along the first loop, if it is smaller.
  std::optional<plans::Transform> last{};
  /// How many threads take whole chunks, and how many may work on one chunk together.
  int threads = 1;
  int inner_threads;
  /// How much to prefetch from the start of a chunk's input, and of its output. It is 0 if the
  /// chunks are not dense there, or if the batch stays in a core's cache.
  std::int64_t prefetched_bytes = 0;
  /// Whether a chunk is not in cache when it starts, and so must prefetch for itself.
  bool is_uncached = false;
  /// Whether non-temporal stores pay, because the output is written once and is too large for any
  /// cache.
  bool non_temporal = false;
};

}  // namespace stagefft::cpu
