#pragma once

#include <semaphore.h>

#include <atomic>
#include <cstdint>
#include <functional>

namespace stagefft::cpu {

/// A thread that calls `work` once for each offer, if it gets a core before the offer is withdrawn.
/// One caller at a time may `offer` and then `withdraw`. A Worker must never be destroyed, since
/// its thread is detached.
class alignas(64) Worker {
 public:
  explicit Worker(std::function<void()> work);

  /// Asks for the work to be done once, and does not wait. Returns false if the system cannot start
  /// the thread.
  bool offer();
  /// Takes the offer back or, if the work has begun, waits for its end.
  void withdraw();

 private:
  /// The caller and the thread change the state as follows.
  ///
  ///   caller, to offer work:        no_thread, asleep or idle -> offered
  ///   caller, to withdraw it:       offered -> idle
  ///   caller, before it sleeps:     working -> awaited
  ///   thread, given an offer:       offered -> working, and then working or awaited -> idle
  ///   thread, if no offer comes:    idle -> asleep -> no_thread
  enum class State : std::uint8_t { no_thread, asleep, idle, offered, working, awaited };

  bool start_thread();
  void serve();
  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  std::atomic<State> state_ = State::no_thread;
  /// The thread sleeps on `offered_`, and the caller on `finished_`.
  sem_t offered_{};
  sem_t finished_{};
  std::function<void()> work_;
};

}  // namespace stagefft::cpu
