#include "fft/cpu/worker.hpp"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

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
/// A worker that takes longer than this over its last task may have lost its core, and the caller
/// then sleeps to leave it one.
constexpr std::chrono::microseconds spin_time{50};
/// The default of 8 MiB would use up a limited address space.
constexpr std::size_t stack_bytes = 2 << 20;

/// The cores of the whole process. A new thread would inherit its creator's, and that may be pinned
/// to one. OMP_PROC_BIND pins even the main thread, and OpenMP's places then hold the cores.
cpu_set_t cores_of_process() {
  cpu_set_t cores{};
  sched_getaffinity(getpid(), sizeof(cores), &cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> numbers(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, numbers.data());
    for (const int number : numbers) CPU_SET(static_cast<std::size_t>(number), &cores);
  }
  return cores;
}

/// Yields an idle worker's core to any thread that wants it. If others keep taking it, the worker
/// sleeps instead: the kernel would count it as load, and share the cores unevenly among the
/// threads that have work.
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

  /// The yields in a row that cost more time than the worker had had since the one before.
  std::int64_t losses_ = 0;
  Clock::time_point last_loss_;
};

}  // namespace

std::unique_ptr<Worker> Worker::start(std::function<void()> work) {
  std::unique_ptr<Worker> worker(new Worker(std::move(work)));
  const cpu_set_t cores = cores_of_process();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const auto serve = [](void* self) -> void* { static_cast<Worker*>(self)->serve(); };
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, serve, worker.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) return nullptr;
  pthread_setaffinity_np(thread, sizeof(cores), &cores);
  pthread_setname_np(thread, "stagefft");
  return worker;
}

void Worker::offer() {
  if (state_.exchange(State::offered) == State::asleep) state_.notify_one();
}

void Worker::withdraw() {
  if (change(State::offered, State::idle)) return;
  for (const auto end = Clock::now() + spin_time; state_ == State::working; hwy::Pause()) {
    if (Clock::now() > end && change(State::working, State::awaited)) state_.wait(State::awaited);
  }
}

void Worker::serve() {
  for (Yielder yielder;;) {
    for (const auto end = Clock::now() + idle_time; state_ == State::idle; yielder.yield()) {
      if (Clock::now() > end && change(State::idle, State::asleep)) {
        state_.wait(State::asleep);
        break;
      }
    }
    if (!change(State::offered, State::working)) continue;
    work_();
    if (state_.exchange(State::idle) == State::awaited) state_.notify_one();
  }
}

}  // namespace stagefft::cpu
