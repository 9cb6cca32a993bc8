#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <omp.h>

#include "plans/axes.hpp"
#include "plans/text.hpp"

namespace stagefft::cpu {

/// The threads worth waking for `tasks` independent tasks over `elements` complex numbers in all.
inline int thread_count(std::int64_t tasks, std::int64_t elements) {
  constexpr std::int64_t elements_per_thread = 1 << 14;  // tens of microseconds of work
  return static_cast<int>(std::clamp<std::int64_t>(std::min(tasks, elements / elements_per_thread),
                                                   1, omp_get_max_threads()));
}

/// Calls `body(task, thread)` for each task below `tasks`. `thread` is below `threads`, and no two
/// calls that run at once share it.
template <class Body>
  requires std::is_nothrow_invocable_v<Body, std::int64_t, int>
void parallel_for(std::int64_t tasks, int threads, const Body& body) {
  if (threads == 1) {  // even a team of one costs as much as a short transform
    for (std::int64_t task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
#pragma omp parallel for default(none) shared(tasks, body) num_threads(threads) schedule(static)
  for (std::int64_t task = 0; task < tasks; ++task) body(task, omp_get_thread_num());
}

/// A pass's loops, as a line of `Executor::describe`.
inline std::string describe_pass(int number, std::int64_t points, int lanes, const char* lane_axis,
                                 int threads) {
  return text("  pass ", number, ": ", points, "-point lines, ", lanes, " at a time ", lane_axis,
              ", on ", threads, threads == 1 ? " thread\n" : " threads\n");
}

/// The two sides of a transform, as pointers to real parts.
template <class Real>
struct Arrays {
  const Real* in;
  Real* out;

  /// The pointers at step `index` of the nested loops `axes`, whose first is the fastest.
  [[nodiscard]] Arrays at(const std::vector<plans::Axis>& axes, std::int64_t index) const {
    Arrays moved = *this;
    for (const plans::Axis& axis : axes) {
      moved.in += 2 * (index % axis.size) * axis.in_stride;
      moved.out += 2 * (index % axis.size) * axis.out_stride;
      index /= axis.size;
    }
    return moved;
  }
};

}  // namespace stagefft::cpu
