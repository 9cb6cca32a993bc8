// Loops whose iterations, called *tasks*, are shared out among threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "fft/cpu/base/prefetcher.hpp"
#include "fft/cpu/base/team.hpp"

namespace stagefft::cpu {

/// The least work that is worth a thread, in complex numbers. It takes tens of microseconds.
inline constexpr std::int64_t elements_per_thread = 1 << 14;
/// This many complex numbers stay in one core's cache, so one thread takes them through every pass.
inline constexpr std::int64_t max_private_elements = 1 << 16;

/// An input of this size and its output fit in a core's cache together.
inline constexpr std::int64_t max_cached_bytes = 512 << 10;

/// How many threads are worth waking for `tasks` independent tasks, which together cover `elements`
/// complex numbers.
inline int thread_count(std::int64_t tasks, std::int64_t elements, int most_threads) {
  return static_cast<int>(
      std::clamp<std::int64_t>(std::min(tasks, elements / elements_per_thread), 1, most_threads));
}

/// Calls `body(task, end, thread, state)` for each task. The thread will probably go on to the
/// tasks before `end`. Each thread has a `State` of its own, which lasts for all of its tasks.
template <class State, class Body>
void run_tasks(std::int64_t tasks, int threads, const Body& body) {
  if (threads == 1) {  // even a team of one costs as much as a short transform
    State state{};
    for (std::int64_t task = 0; task < tasks; ++task) body(task, tasks, 0, state);
    return;
  }
  const auto run = [](const void* erased, int thread, TaskQueue& queue) noexcept {
    const Body& typed = *static_cast<const Body*>(erased);
    State state{};
    while (const auto task = queue.take()) typed(*task, queue.end(), thread, state);
  };
  run_on_team({.tasks = tasks, .threads = threads, .run = run, .body = &body});
}

/// Calls `body(task, thread)` for each task below `tasks`. `thread` is below `threads`, and no two
/// calls that run at once share it.
template <class Body>
  requires std::is_nothrow_invocable_v<Body, std::int64_t, int>
void parallel_for(std::int64_t tasks, int threads, const Body& body) {
  run_tasks<std::nullptr_t>(tasks, threads,
                            [&](auto task, auto, int thread, auto) { body(task, thread); });
}

/// A parallel_for that calls `body(task, thread, hints)`. If it `prefetches`, each thread's hints
/// have a Prefetcher of its own, which fetches `regions(task + 1)` during each task. Otherwise the
/// body gets the hints of the enclosing loop unchanged.
template <class RegionsOf, class Body>
void parallel_for(std::int64_t tasks, int threads, bool prefetches, Hints hints,
                  const RegionsOf& regions, const Body& body) {
  if (!prefetches) {
    parallel_for(tasks, threads,
                 [&](auto task, int thread) noexcept { body(task, thread, hints); });
    return;
  }
  run_tasks<Prefetcher>(tasks, threads, [&](auto task, auto end, int thread, Prefetcher& own) {
    if (task + 1 < end) own.start(regions(task + 1));
    body(task, thread, Hints{&own, hints.non_temporal});
  });
}

}  // namespace stagefft::cpu
