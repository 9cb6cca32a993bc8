#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace stagefft::cpu {

/// A thread that does the same work each time that it is asked, if it gets a core in time. It runs
/// until the process ends. One thread at a time may call `offer` and then `withdraw`.
class alignas(64) Worker {
 public:
  /// Null if the system cannot start a thread.
  static std::unique_ptr<Worker> start(std::function<void()> work);

  /// Asks for the work to be done once, and returns.
  void offer();
  /// Takes the offer back or, if the work has begun, waits for its end.
  void withdraw();

 private:
  /// The caller moves it from `idle` or `asleep` to `offered`, and from `working` to `awaited`
  /// before it sleeps. The worker moves it from `offered` to `working`, from there to `idle`, and
  /// after a while to `asleep`. It has 32 bits, so that waiting for it is one futex call.
  enum class State : std::int32_t { idle, asleep, offered, working, awaited };  // NOLINT(*-size)

  explicit Worker(std::function<void()> work) : work_(std::move(work)) {}
  [[noreturn]] void serve();
  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  std::atomic<State> state_ = State::idle;
  std::function<void()> work_;
};

}  // namespace stagefft::cpu
