// Which CUDA context a call runs in, and how it keeps out of the way of the program's own work.
#pragma once

#include <cstdint>
#include <memory>

#include "fft/cuda/driver.hpp"

namespace stagefft::cuda {

struct Gpu {
  int ordinal = 0;
  CUdevice device = 0;
  /// This handle stays the same when the context is reset.
  CUcontext primary_context = nullptr;

  [[nodiscard]] int attribute(CUdevice_attribute which) const;
};

/// Unlike a context's handle, this is never given to another context.
using ContextId = unsigned long long;

/// Makes a context on the GPU current for a scope: the thread's own if it has one there, and
/// otherwise the primary one. Throws Error if that cannot start.
class ContextScope {
 public:
  /// A green context is a part of the GPU's multiprocessors, and uses the primary context's memory
  /// and kernels. Work is queued in it, but what must outlive it is made in the primary context.
  enum class Green : std::uint8_t { stay, leave };

  explicit ContextScope(const Gpu& gpu, Green green = Green::stay);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] ContextId id() const { return id_; }
  [[nodiscard]] bool is_green() const;

 private:
  CUcontext context_ = nullptr;
  ContextId id_ = 0;
  bool pushed_ = false;
};

/// While any thread captures a graph in the default mode, CUDA refuses calls such as allocation on
/// every thread, and invalidates the capture. This allows them on this thread for a scope.
class RelaxedCapture {
 public:
  RelaxedCapture() { driver().thread_exchange_stream_capture_mode(&mode_); }
  ~RelaxedCapture() { driver().thread_exchange_stream_capture_mode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

using OwnedStream = std::unique_ptr<CUstream_st, PFN_cuStreamDestroy_v4000>;
using OwnedEvent = std::unique_ptr<CUevent_st, PFN_cuEventDestroy_v4000>;

// Both are made in the current context.

/// By default it waits for no other stream.
OwnedStream make_stream(CUstream_flags flags = CU_STREAM_NON_BLOCKING);
OwnedEvent make_event(CUevent_flags flags = CU_EVENT_DEFAULT);

}  // namespace stagefft::cuda
