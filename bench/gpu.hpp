#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

#include <stagefft/stagefft.hpp>

#include "bench/kernels.hpp"

namespace stagefft::bench {

/// The first GPU, with the stream on which everything runs and a stopwatch for it.
class Gpu {
 public:
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  void copy(void* to, const void* from, std::size_t bytes) const {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "cudaMemcpyAsync");
  }

  /// Waits for the work that `queue` puts on the stream, and returns how long the GPU took over it.
  template <class Queue>
  [[nodiscard]] double milliseconds(const Queue& queue) const {
    check(cudaEventRecord(start_.get(), stream()), "cudaEventRecord");
    queue();
    check(cudaEventRecord(stop_.get(), stream()), "cudaEventRecord");
    check(cudaEventSynchronize(stop_.get()), "cudaEventSynchronize");
    float elapsed = 0;
    check(cudaEventElapsedTime(&elapsed, start_.get(), stop_.get()), "cudaEventElapsedTime");
    return elapsed;
  }

 private:
  template <class Handle>
  using Owned = std::unique_ptr<Handle, cudaError_t (*)(Handle*)>;

  static Owned<CUstream_st> make_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream), "cudaStreamCreate");
    return {stream, cudaStreamDestroy};
  }
  static Owned<CUevent_st> make_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "cudaEventCreate");
    return {event, cudaEventDestroy};
  }

  Device device_ = Device::cuda(0);
  Owned<CUstream_st> stream_ = make_stream();
  Owned<CUevent_st> start_ = make_event();
  Owned<CUevent_st> stop_ = make_event();
};

}  // namespace stagefft::bench
