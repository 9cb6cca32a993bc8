#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// A batch cut into groups, each of which goes through all its sweeps before the next. Small
/// transforms of many axes then stay in the cache between sweeps, the Nyquist plane does not grow
/// with the batch, and the next group can be prefetched. The cut does not depend on the threads.
struct Groups {
  Groups(const plans::Transform& transform, int lanes, int most_threads);

  /// Over the groups, in reals. The first runs along the one batch axis that is cut.
  std::vector<plans::Axis> loops{};
  plans::Transform full;
  /// The last group along that axis, if it is smaller.
  std::optional<plans::Transform> ragged{};
  /// The threads that take whole groups, and the most that may share one.
  int threads = 1;
  int inner_threads;
  /// What to prefetch from the start of a group's input, and of its output. 0 if groups do not lie
  /// there densely, or if the batch stays in a core's cache.
  std::int64_t prefetched_bytes = 0;
  /// The output is written once, and is too large for any cache.
  bool streams = false;
};

}  // namespace stagefft::cpu
