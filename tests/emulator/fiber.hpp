#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

namespace stagefft::emulator {

/// A function with a stack of its own, which can pause and go on later.
class Fiber {
 public:
  /// The next `resume` begins `body`.
  void start(std::function<void()> body);
  /// Returns when the fiber pauses or ends.
  void resume();
  /// Called by the fiber itself.
  void pause();

 private:
  static constexpr std::size_t stack_bytes = 64 << 10;
  using Stack = std::array<std::byte, stack_bytes>;

  std::unique_ptr<Stack> stack_ = std::make_unique_for_overwrite<Stack>();
  std::function<void()> body_;
  ucontext_t own_{};
  ucontext_t caller_{};
};

}  // namespace stagefft::emulator
