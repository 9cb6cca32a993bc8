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

void take_part(const Job& job, int thread, std::span<Share> shares) {
  Tasks tasks(shares, thread);
  job.run(job.body, thread, tasks);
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
    fegetmode(&arithmetic_);
    for (int thread = 0; thread < threads_; ++thread) {
      shares_[thread].next.store(job.tasks * thread / threads_, std::memory_order_relaxed);
      shares_[thread].end = job.tasks * (thread + 1) / threads_;
    }
    // The others take the shares of any threads that cannot start.
    int asked = 1;
    while (asked < threads_ && workers_[asked]->offer()) ++asked;
    work(0);
    for (int thread = 1; thread < asked; ++thread) workers_[thread]->withdraw();
  }

  /// Set while a caller has the team.
  std::atomic_flag taken;
  Team* next = nullptr;

 private:
  void work(int thread) { take_part(*job_, thread, {shares_, static_cast<std::size_t>(threads_)}); }

  /// Stops short if there is no memory.
  void grow_to(int size) try {
    for (; size_ < size; ++size_) {
      workers_[size_] = std::make_unique<Worker>([this, thread = size_] {
        fesetmode(&arithmetic_);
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
  /// The caller's rounding and treatment of subnormal numbers, which decide a result's last bits.
  femode_t arithmetic_{};
  Share shares_[max_threads];
};

/// A list with as many teams as there have been callers at once. None is ever destroyed. It needs
/// no lock, which a fork could leave held.
constinit std::atomic<Team*> first_team = nullptr;

/// Null if there is no memory for a new one.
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
    Share all{.end = job.tasks};
    take_part(job, 0, {&all, 1});
  }
}

int default_threads() { return std::min(omp_get_max_threads(), max_threads); }

}  // namespace stagefft::cpu
