#include "fft/cpu/base/worker.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>
#include <vector>

#include <hwy/cache_control.h>

namespace stagefft::cpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Waking a thread takes about as long as a small job, so a worker stays awake this long for the
/// next one.
constexpr std::chrono::microseconds idle_time{1000};
/// The caller spins this long for a worker's last task. A worker that takes longer may have lost
/// its core, so the caller then sleeps to free one.
constexpr std::chrono::microseconds spin_time{50};
/// A thread that has slept this many seconds ends, or it would keep the process alive after the
/// program's own threads have all called pthread_exit.
constexpr std::time_t sleep_seconds = 10;
/// The default of 8 MiB would use up a limited address space.
constexpr std::size_t stack_bytes = 2 << 20;

/// The cores that a worker may use: those of the main thread, of the calling thread and of OpenMP's
/// places together. A new thread would inherit only its creator's, and any of the three may be
/// pinned to a single core.
cpu_set_t cores_of_process() {
  cpu_set_t cores{};
  cpu_set_t own{};
  sched_getaffinity(getpid(), sizeof(cores), &cores);
  sched_getaffinity(0, sizeof(own), &own);
  CPU_OR(&cores, &cores, &own);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    for (const int number : numbers) CPU_SET(number, &cores);
  }
  return cores;
}

/// Keeps dlclose from unloading the threads' code, whichever shared object it is linked into.
void stay_loaded() {
  static constexpr char anchor = 0;
  Dl_info object{};
  if (dladdr(&anchor, &object) != 0)
    dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/// Yields an idle worker's core to any thread that wants it. If others keep taking the core, the
/// worker sleeps instead. Otherwise the operating system would count it as load, and would share
/// the cores unevenly among the threads that have work.
class Yielder {
 public:
  void yield() {
    const auto start = Clock::now();
    std::this_thread::yield();
    const auto lost = Clock::now() - start;
    if (lost < time_slice) return;
    losses_ = start - last_loss_ < lost ? losses_ + 1 : 1;
    if (losses_ > 2) std::this_thread::sleep_for(sleep_time);
    last_loss_ = Clock::now();
  }

 private:
  static constexpr std::chrono::microseconds time_slice{500};
  static constexpr std::chrono::milliseconds sleep_time{25};

  /// Counts the consecutive yields that lost the core for longer than the worker had had it since
  /// the loss before.
  std::int64_t losses_ = 0;
  Clock::time_point last_loss_;
};

}  // namespace

Worker::Worker(std::function<void()> work) : work_(std::move(work)) {
  sem_init(&offered_, 0, 0);
  sem_init(&finished_, 0, 0);
  stay_loaded();
}

bool Worker::start_thread() {
  const cpu_set_t cores = cores_of_process();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const auto serve = [](void* self) -> void* {
    static_cast<Worker*>(self)->serve();
    return nullptr;
  };
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, serve, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) return false;
  pthread_setaffinity_np(thread, sizeof(cores), &cores);
  pthread_setname_np(thread, "stagefft");
  pthread_detach(thread);
  return true;
}

bool Worker::offer() {
  const State before = state_.exchange(State::offered);
  if (before == State::asleep) sem_post(&offered_);
  if (before != State::no_thread || start_thread()) return true;
  state_ = State::no_thread;
  return false;
}

void Worker::withdraw() {
  if (change(State::offered, State::idle)) return;
  for (const auto end = Clock::now() + spin_time; state_ == State::working; hwy::Pause()) {
    if (Clock::now() > end && change(State::working, State::awaited)) {
      TEMP_FAILURE_RETRY(sem_wait(&finished_));
    }
  }
}

void Worker::serve() {
  for (Yielder yielder;;) {
    const auto end = Clock::now() + idle_time;
    while (state_ == State::idle && Clock::now() < end) yielder.yield();
    if (change(State::offered, State::working)) {
      work_();
      if (state_.exchange(State::idle) == State::awaited) sem_post(&finished_);
    } else if (Clock::now() >= end && change(State::idle, State::asleep)) {
      timespec limit{};
      clock_gettime(CLOCK_MONOTONIC, &limit);
      limit.tv_sec += sleep_seconds;
      if (TEMP_FAILURE_RETRY(sem_clockwait(&offered_, CLOCK_MONOTONIC, &limit)) == 0) continue;
      if (change(State::asleep, State::no_thread)) return;
      TEMP_FAILURE_RETRY(sem_wait(&offered_));  // an offer came just as the time ran out
    }
  }
}

}  // namespace stagefft::cpu
