// The library's threads. They are its own because OpenMP waits for every thread of a team, even one
// that has no core, and because both it and oneTBB end the process when a thread cannot start.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include <hwy/cache_control.h>

namespace stagefft::cpu {

/// The tasks from `next` up to `end`, which no thread has taken yet.
struct alignas(64) Share {
  std::atomic<std::int64_t> next = 0;
  std::int64_t end = 0;
};

/// Gives one thread its tasks. It starts on the share with the thread's own number, so a repeated
/// job finds its data in the same core's cache. Then it takes what is left of the other shares.
class Tasks {
 public:
  Tasks(std::span<Share> shares, std::size_t thread) : shares_(shares), first_(thread) {}

  /// Empty once every task has been taken.
  std::optional<std::int64_t> take() {
    for (; emptied_ < shares_.size(); ++emptied_) {
      if (share().next >= share().end) continue;
      if (const std::int64_t task = share().next++; task < share().end) return task;
    }
    return std::nullopt;
  }
  /// The end of the share that the last task came from.
  [[nodiscard]] std::int64_t end() const { return share().end; }

 private:
  [[nodiscard]] Share& share() const { return shares_[(first_ + emptied_) % shares_.size()]; }

  std::span<Share> shares_;
  std::size_t first_;
  std::size_t emptied_ = 0;
};

/// Tasks 0 to `tasks` - 1, which may run in any order and at once.
struct Job {
  std::int64_t tasks;
  /// The most that work on it, the caller included.
  int threads;
  /// Runs tasks until there are none. Each thread that calls it has a number below `threads`.
  void (*run)(const void* body, int thread, Tasks& tasks) noexcept;
  const void* body;
  /// Each thread calls this after its last task, since stores that bypass the caches are not
  /// ordered with others.
  void (*fence)() = [] { hwy::FlushStream(); };
};

/// Runs the job on the calling thread, helped by whichever workers get a core in time, and returns
/// when every task is done. Any number of threads may call it at once.
void run_on_team(const Job& job) noexcept;

/// OpenMP's setting, such as OMP_NUM_THREADS, up to `max_threads`.
int default_threads();

}  // namespace stagefft::cpu
