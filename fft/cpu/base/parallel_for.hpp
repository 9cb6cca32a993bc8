// Loops whose turns are shared out among threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "fft/cpu/base/prefetcher.hpp"
#include "fft/cpu/base/team.hpp"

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

/// Calls `body(thread, tasks)` on each thread that takes part in the job.
template <class Body>
void run_on_team(std::int64_t tasks, int threads, const Body& body) {
  const auto run = [](const void* erased, int thread, Tasks& own) noexcept {
    (*static_cast<const Body*>(erased))(thread, own);
  };
  run_on_team({.tasks = tasks, .threads = threads, .run = run, .body = &body});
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
  run_on_team(tasks, threads, [&](int thread, Tasks& own) {
    while (const auto task = own.take()) body(*task, thread);
  });
}

/// The same, but the body gets `(task, thread, ahead)`. If the data is `distant`, each thread has
/// an Ahead of its own, which `aim(ahead, task)` points at its next task. Otherwise it gets
/// `given`.
template <class Aim, class Body>
void parallel_for(std::int64_t tasks, int threads, bool distant, Ahead* given, const Aim& aim,
                  const Body& body) {
  if (!distant) {
    parallel_for(tasks, threads,
                 [&](std::int64_t task, int thread) noexcept { body(task, thread, given); });
    return;
  }
  const auto run = [&](std::int64_t task, std::int64_t end, int thread, Ahead& ahead) {
    if (task + 1 < end) aim(ahead, task + 1);
    body(task, thread, &ahead);
  };
  if (threads == 1) {
    Ahead ahead;
    for (std::int64_t task = 0; task < tasks; ++task) run(task, tasks, 0, ahead);
    return;
  }
  run_on_team(tasks, threads, [&](int thread, Tasks& own) {
    Ahead ahead;
    while (const auto task = own.take()) run(*task, own.end(), thread, ahead);
  });
}

}  // namespace stagefft::cpu
