// The library's own threads. It does not use OpenMP's or oneTBB's, because both end the process
// when a thread cannot start, and OpenMP waits for every thread of a team, even one that has no
// core.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include <hwy/cache_control.h>

namespace stagefft::cpu {

/// The tasks from `next` up to `end`, which no thread has taken yet.
struct alignas(64) TaskRange {
  std::atomic<std::int64_t> next = 0;
  std::int64_t end = 0;
};

/// Gives one thread its tasks. A job's tasks are cut into one range for each thread. A thread
/// starts on its own range, so that a repeated job finds its data in the same core's cache. Then it
/// steals what is left of the other ranges.
class TaskQueue {
 public:
  TaskQueue(std::span<TaskRange> ranges, std::size_t thread) : ranges_(ranges), first_(thread) {}

  /// Returns the next task, or nothing once every task has been taken.
  std::optional<std::int64_t> take() {
    for (; emptied_ < ranges_.size(); ++emptied_) {
      if (range().next >= range().end) continue;
      if (const std::int64_t task = range().next++; task < range().end) return task;
    }
    return std::nullopt;
  }
  /// The end of the range that the last task came from.
  [[nodiscard]] std::int64_t end() const { return range().end; }

 private:
  [[nodiscard]] TaskRange& range() const { return ranges_[(first_ + emptied_) % ranges_.size()]; }

  std::span<TaskRange> ranges_;
  std::size_t first_;
  std::size_t emptied_ = 0;
};

/// Tasks 0 to `tasks` - 1, which may run in any order and at once.
struct Job {
  std::int64_t tasks;
  /// The most threads that may work on it, including the caller.
  int threads;
  /// Runs tasks until the queue is empty. It is called once on each thread that takes part, with
  /// `body` and a thread number below `threads`.
  void (*run)(const void* body, int thread, TaskQueue& queue) noexcept;
  const void* body;
  /// Each thread calls this after its last task. Non-temporal stores are not ordered with other
  /// stores, so without a fence the caller might not see them.
  void (*fence)() = [] { hwy::FlushStream(); };
};

/// Runs the job on the calling thread, helped by whichever workers get a core in time, and returns
/// when every task is done. Any number of threads may call it at once.
void run_on_team(const Job& job) noexcept;

/// As many as requested. Zero means OpenMP's setting, such as OMP_NUM_THREADS, up to `max_threads`.
int threads_or_default(int requested);

}  // namespace stagefft::cpu
