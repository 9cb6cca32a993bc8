// Helpers for calling CUDA.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "fft/cuda/driver.hpp"
#include "plans/text.hpp"

namespace stagefft::cuda {

/// Throws Error for a failure, and takes it off the thread so that the caller's own checks do not
/// find it later.
template <class... Parts>
void check(cudaError_t status, const Parts&... action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  fail(action..., ": ", cudaGetErrorString(status));
}

template <class... Parts>
void check(CUresult status, const Parts&... action) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver().error_string(status, &cause);
  fail(action..., ": ", cause == nullptr ? "unknown error" : cause);
}

/// A stream that waits for no other.
inline auto private_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cannot create a stream");
  return std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>(stream, cudaStreamDestroy);
}

struct Gpu {
  int ordinal = 0;
  /// The handle outlives a reset.
  CUcontext primary_context = nullptr;
};

/// Makes a GPU current for a scope. Going back with cudaSetDevice instead would start a context on
/// GPU 0 for every thread that has never chosen one.
class DeviceScope {
 public:
  explicit DeviceScope(const Gpu& gpu) {
    // A failure here shows in the call that the scope is for.
    int current = -1;
    cudaGetDevice(&current);
    if (current != gpu.ordinal) {
      if (driver().push_context(gpu.primary_context) == CUDA_SUCCESS) pop_ = driver().pop_context;
    } else if (current_context() == 0) {
      cudaSetDevice(current);  // gives a new thread its context, as any runtime call would
    }
  }
  ~DeviceScope() {
    CUcontext context = nullptr;
    if (pop_ != nullptr) pop_(&context);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  /// Null unless the context was pushed.
  decltype(Driver::pop_context) pop_ = nullptr;
};

/// Lets this thread allocate and synchronise while some stream is being captured into a graph.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace stagefft::cuda
