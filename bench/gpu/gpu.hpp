#pragma once

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>

#include <stagefft/stagefft.hpp>

#include "bench/common/processor.hpp"
#include "bench/common/task.hpp"
#include "bench/gpu/kernels.hpp"

namespace stagefft::bench {

/// The first GPU. Everything runs on one stream, and is timed with CUDA events.
class Gpu final : public Processor {
 public:
  [[nodiscard]] Device device() const override { return device_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  /// Whether `time` captures the work in a graph, and times a replay of that.
  void set_replays(bool replays) { replays_ = replays; }

  [[nodiscard]] double time(const std::function<void()>& start) const override {
    if (!replays_) return time_on_stream(start);
    cudaGraph_t captured = nullptr;
    check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
    start();
    check(cudaStreamEndCapture(stream(), &captured), "cudaStreamEndCapture");
    const Owned<CUgraph_st> graph(captured, cudaGraphDestroy);
    cudaGraphExec_t made = nullptr;
    check(cudaGraphInstantiate(&made, captured), "cudaGraphInstantiate");
    const Owned<CUgraphExec_st> instance(made, cudaGraphExecDestroy);
    const auto launch = [&] { check(cudaGraphLaunch(made, stream()), "cudaGraphLaunch"); };
    launch();  // the first launch also uploads it
    return time_on_stream(launch);
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "cudaMemcpyAsync");
  }

  void set_bytes(void* array, int value, std::size_t bytes) const override {
    check(cudaMemsetAsync(array, value, bytes, stream()), "cudaMemsetAsync");
  }

  [[nodiscard]] double relative_error(Scalars scalars, const void* actual, Scalar expected_type,
                                      const void* expected) const override {
    Buffer<SquaredNorms> sums(device_, 1);
    set_bytes(sums.data(), 0, sizeof(SquaredNorms));
    add_squared_norms(scalars, actual, expected_type, expected, sums.data(), stream());
    SquaredNorms norms;
    check(cudaMemcpyAsync(&norms, sums.data(), sizeof(norms), cudaMemcpyDeviceToHost, stream()),
          "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
    return std::sqrt(norms.difference / norms.expected);
  }

  /// Writes noise. For a complex-to-real task, it has the symmetry of a real signal's spectrum.
  void make_input(const Task& task, void* array) const {
    if (task.kind == Kind::complex_to_real) {
      fill_with_hermitian_noise(task.in(), array, task.shape(), stream());
    } else {
      fill_with_noise(task.in(), array, stream());
    }
  }

 private:
  template <class Handle>
  using Owned = std::unique_ptr<Handle, cudaError_t (*)(Handle*)>;

  [[nodiscard]] double time_on_stream(const std::function<void()>& start) const {
    check(cudaEventRecord(start_.get(), stream()), "cudaEventRecord");
    start();
    check(cudaEventRecord(stop_.get(), stream()), "cudaEventRecord");
    check(cudaEventSynchronize(stop_.get()), "cudaEventSynchronize");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
    return milliseconds / 1e3;
  }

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
  bool replays_ = false;
};

}  // namespace stagefft::bench
