// Shares tasks out among OpenMP's threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "fft/cpu/ahead.hpp"

namespace stagefft::cpu {

/// Tens of microseconds of work, in complex numbers.
inline constexpr std::int64_t elements_per_thread = 1 << 14;
/// This many complex numbers stay in one core's cache, so one thread takes them through every pass.
inline constexpr std::int64_t max_private_elements = 1 << 16;

/// The threads worth waking for `tasks` independent tasks over `elements` complex numbers in all.
inline int thread_count(std::int64_t tasks, std::int64_t elements, int most_threads) {
  return static_cast<int>(
      std::clamp<std::int64_t>(std::min(tasks, elements / elements_per_thread), 1, most_threads));
}

/// False in a process that was forked after a call, where OpenMP would wait for threads that are
/// gone.
bool can_start_threads();

/// Calls `body(task, thread)` for each task below `tasks`. `thread` is below `threads`, and no two
/// calls that run at once share it.
template <class Body>
  requires std::is_nothrow_invocable_v<Body, std::int64_t, int>
void parallel_for(std::int64_t tasks, int threads, const Body& body) {
  // Even a team of one costs as much as a short transform.
  if (threads == 1 || !can_start_threads()) {
    for (std::int64_t task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
#pragma omp parallel for default(none) shared(tasks, body) num_threads(threads) schedule(static)
  for (std::int64_t task = 0; task < tasks; ++task) body(task, omp_get_thread_num());
}

/// The same, but the body gets `(task, thread, ahead)`. If the data is `distant`, each thread has
/// an Ahead of its own, which `aim(ahead, task)` points at its next task. Otherwise it gets
/// `given`.
template <class Aim, class Body>
void parallel_for(std::int64_t tasks, int threads, bool distant, Ahead* given, const Aim& aim,
                  const Body& body) {
  const std::int64_t share = threads == 1 ? tasks : plans::ceil_divide(tasks, threads);
  parallel_for(threads, threads, [&](std::int64_t part, int thread) noexcept {
    const std::int64_t end = std::min((part + 1) * share, tasks);
    if (!distant) {
      for (std::int64_t task = part * share; task < end; ++task) body(task, thread, given);
      return;
    }
    Ahead ahead;
    for (std::int64_t task = part * share; task < end; ++task) {
      if (task + 1 < end) aim(ahead, task + 1);
      body(task, thread, &ahead);
    }
  });
}

}  // namespace stagefft::cpu
