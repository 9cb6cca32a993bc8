#include "tests/emulator/fiber.hpp"

namespace stagefft::emulator {
namespace {

thread_local Fiber* resumed = nullptr;

}  // namespace

void Fiber::start(std::function<void()> body) {
  body_ = std::move(body);
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = stack_->data(), .ss_flags = 0, .ss_size = stack_bytes};
  own_.uc_link = &caller_;
  makecontext(&own_, [] { resumed->body_(); }, 0);
}

void Fiber::resume() {
  resumed = this;
  swapcontext(&caller_, &own_);
}

void Fiber::pause() { swapcontext(&own_, &caller_); }

}  // namespace stagefft::emulator
