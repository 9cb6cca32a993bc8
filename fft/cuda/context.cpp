#include "fft/cuda/context.hpp"

namespace stagefft::cuda {

int Gpu::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver().device_get_attribute(&value, which, device), "cannot inspect GPU ", ordinal);
  return value;
}

ContextScope::ContextScope(const Gpu& gpu, Green green) {
  const Driver& cu = driver();
  CUdevice device = -1;
  cu.ctx_get_current(&context_);
  // A context that has been destroyed or reset may still be current, but has no id.
  const bool usable = context_ != nullptr && cu.ctx_get_id(context_, &id_) == CUDA_SUCCESS &&
                      cu.ctx_get_device(&device) == CUDA_SUCCESS && device == gpu.device;
  if (usable && (green == Green::stay || context_ == gpu.primary_context || !is_green())) return;

  // On a thread with no context, GPU 0's primary context stays current afterwards, as it would
  // after a call to CUDA's runtime API. Any other is pushed, and popped at the end of the scope.
  const bool pushes = context_ != nullptr || gpu.ordinal != 0;
  context_ = gpu.primary_context;
  if (cu.ctx_get_id(context_, &id_) != CUDA_SUCCESS) {  // it has been reset
    check(cu.device_primary_ctx_retain(&context_, gpu.device), "cannot start GPU ", gpu.ordinal);
    cu.ctx_get_id(context_, &id_);
  }
  check(pushes ? cu.ctx_push_current(context_) : cu.ctx_set_current(context_), "cannot use GPU ",
        gpu.ordinal);
  pushed_ = pushes;
}

ContextScope::~ContextScope() {
  if (pushed_) driver().ctx_pop_current(&context_);
}

// CUDA tells whether a context is green only through one of its streams. Asking about the default
// stream would invalidate a capture, and making a stream is slow, so each thread remembers its last
// answer.
bool ContextScope::is_green() const {
  thread_local ContextId asked = 0;
  thread_local bool answer = false;
  if (asked != id_ && driver().stream_get_green_ctx != nullptr) {
    CUgreenCtx green = nullptr;
    check(driver().stream_get_green_ctx(make_stream().get(), &green), "cannot inspect a context");
    asked = id_;
    answer = green != nullptr;
  }
  return answer;
}

OwnedStream make_stream(CUstream_flags flags) {
  CUstream stream = nullptr;
  check(driver().stream_create(&stream, flags), "cannot create a stream");
  return {stream, driver().stream_destroy};
}

OwnedEvent make_event(CUevent_flags flags) {
  CUevent event = nullptr;
  check(driver().event_create(&event, flags), "cannot create an event");
  return {event, driver().event_destroy};
}

}  // namespace stagefft::cuda
