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

/// Makes a GPU current for a scope.
class DeviceScope {
 public:
  explicit DeviceScope(int ordinal) : ordinal_(ordinal) {
    check(cudaGetDevice(&previous_), "cannot read the current GPU");
    // A new thread has a current GPU, but no context yet.
    if (previous_ != ordinal_ || current_context() == 0) {
      check(cudaSetDevice(ordinal_), "cannot select GPU ", ordinal_);
    }
  }
  ~DeviceScope() {
    if (previous_ != ordinal_) cudaSetDevice(previous_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int ordinal_;
  int previous_ = 0;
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
