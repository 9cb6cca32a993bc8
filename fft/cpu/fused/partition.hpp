#pragma once

#include <cstdint>
#include <vector>

#include "plans/base/axes.hpp"
#include "plans/problem/transform.hpp"

namespace stagefft::cpu {

/// How a pipeline's batch is cut up. Each step of `batch` gives one *result*, which is the sum of a
/// transform for each of `terms`. A *group* is the transforms that lie in scratch memory together:
/// consecutive results of one term, or consecutive terms of one result. A *task* takes a *block* of
/// results through a *slice* of the terms.
///
/// Only the thread counts depend on `most_threads`, so the order of a sum does not.
struct Division {
  Division(const plans::Transform& transform, int most_threads);

  /// The axis along which a group runs.
  [[nodiscard]] const plans::Axis& across() const { return across_terms ? terms : batch.front(); }
  [[nodiscard]] std::int64_t results_per_block() const { return across_terms ? 1 : capacity; }
  [[nodiscard]] std::int64_t terms_per_group() const { return across_terms ? capacity : 1; }
  [[nodiscard]] std::int64_t tasks() const { return blocks * slices; }

  /// Fastest first, and not empty.
  std::vector<plans::Axis> batch;
  /// Of size 1 without a sum.
  plans::Axis terms;
  bool across_terms = false;
  /// Whether the transforms of a group share cache lines in the input or the output.
  bool interleaved = false;
  /// The most transforms in a group.
  std::int64_t capacity = 1;
  std::int64_t blocks = 1;
  /// More than 1 only if the blocks are too few to occupy many threads.
  std::int64_t slices = 1;
  std::int64_t terms_per_slice = 1;
  /// The threads that take whole tasks, and those that share each group. One of the two is 1.
  int threads = 1;
  int inner_threads = 1;
};

}  // namespace stagefft::cpu
