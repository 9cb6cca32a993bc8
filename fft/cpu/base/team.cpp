#include "fft/cpu/base/team.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <memory>
#include <new>

#include <stagefft/problem.hpp>

#include "fft/cpu/base/worker.hpp"

namespace stagefft::cpu {
namespace {

void run_thread(const Job& job, int thread, std::span<TaskRange> ranges) {
  TaskQueue queue(ranges, thread);
  job.run(job.body, thread, queue);
  job.fence();
}

/// The workers that help one caller at a time. The caller is thread 0.
class Team {
 public:
  void run(const Job& job) {
    const auto wanted = static_cast<int>(std::min<std::int64_t>(job.threads, job.tasks));
    grow_to(wanted);
    job_ = &job;
    threads_ = std::min(wanted, size_);
    fegetmode(&fp_mode_);
    for (int thread = 0; thread < threads_; ++thread) {
      ranges_[thread].next.store(job.tasks * thread / threads_, std::memory_order_relaxed);
      ranges_[thread].end = job.tasks * (thread + 1) / threads_;
    }
    // If a thread cannot start, the others steal its tasks.
    int asked = 1;
    while (asked < threads_ && workers_[asked]->offer()) ++asked;
    work(0);
    for (int thread = 1; thread < asked; ++thread) workers_[thread]->withdraw();
  }

  /// Set while a caller has the team.
  std::atomic_flag taken;
  Team* next = nullptr;

 private:
  void work(int thread) {
    run_thread(*job_, thread, {ranges_, static_cast<std::size_t>(threads_)});
  }

  /// Adds workers until the team has `size` threads, or memory runs out.
  void grow_to(int size) try {
    for (; size_ < size; ++size_) {
      workers_[size_] = std::make_unique<Worker>([this, thread = size_] {
        fesetmode(&fp_mode_);
        work(thread);
      });
    }
  } catch (const std::bad_alloc&) {
    return;
  }

  int size_ = 1;
  std::unique_ptr<Worker> workers_[max_threads];

  const Job* job_ = nullptr;
  int threads_ = 0;
  /// The caller's rounding mode and treatment of subnormal numbers. The workers adopt them, so that
  /// a result is bit-identical whichever thread computes it.
  femode_t fp_mode_{};
  TaskRange ranges_[max_threads];
};

/// A linked list with as many teams as there have been callers at once. No team is ever destroyed.
/// The list is lock-free, because the child of a fork could inherit a lock that is never released.
constinit std::atomic<Team*> first_team = nullptr;

/// Takes a free team, or else makes one. Returns null if there is no memory for that.
Team* take_team() {
  for (Team* team = first_team; team != nullptr; team = team->next) {
    if (!team->taken.test_and_set()) return team;
  }
  auto* team = new (std::nothrow) Team;
  if (team == nullptr) return nullptr;
  team->taken.test_and_set();
  while (!first_team.compare_exchange_weak(team->next, team)) {
  }
  return team;
}

/// The child of a fork has none of the workers, so it starts new teams.
[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { first_team = nullptr; });
}

}  // namespace

void run_on_team(const Job& job) noexcept {
  // Inside the program's own parallel region, every core has work already.
  if (Team* const team = omp_in_parallel() == 0 ? take_team() : nullptr) {
    team->run(job);
    team->taken.clear();
  } else {
    TaskRange all{.end = job.tasks};
    run_thread(job, 0, {&all, 1});
  }
}

int threads_or_default(int requested) {
  return requested > 0 ? requested : std::min(omp_get_max_threads(), max_threads);
}

}  // namespace stagefft::cpu
