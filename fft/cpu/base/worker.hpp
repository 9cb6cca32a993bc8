#pragma once

#include <semaphore.h>

#include <atomic>
#include <cstdint>
#include <functional>

namespace stagefft::cpu {

/// A thread that does the same work each time that it is asked, if it gets a core in time. One
/// caller at a time may `offer` and then `withdraw`. A Worker must never be destroyed.
class alignas(64) Worker {
 public:
  explicit Worker(std::function<void()> work);

  /// Asks for the work to be done once, and returns. False if the system cannot start the thread.
  bool offer();
  /// Takes the offer back or, if the work has begun, waits for its end.
  void withdraw();

 private:
  /// The caller moves it from the first three to `offered`, and from `working` to `awaited` before
  /// it sleeps. The thread moves it from `offered` to `working` and then to `idle`. With no offers,
  /// it goes on to `asleep` and at last to `no_thread`.
  enum class State : std::uint8_t { no_thread, asleep, idle, offered, working, awaited };

  bool start_thread();
  void serve();
  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  std::atomic<State> state_ = State::no_thread;
  /// These end the thread's sleep, and the caller's.
  sem_t offered_{};
  sem_t finished_{};
  std::function<void()> work_;
};

}  // namespace stagefft::cpu
