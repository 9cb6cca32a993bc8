// `execute` only queues work, and only on the stream it is given.

#include <algorithm>
#include <chrono>
#include <future>

#include "reference/layout.hpp"
#include "tests/cuda/cuda_call.hpp"
#include "tests/cuda/scenes.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/parts.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;
using namespace std::chrono_literals;

/// Keeps a stream busy for as long as it lives. It gives up after `patience`, so that code which
/// waits for that stream is slow instead of stuck.
class Blocker {
 public:
  Blocker(cudaStream_t stream, std::chrono::seconds patience)
      : stream_(stream), patience_(patience) {
    cuda_call(cudaLaunchHostFunc(stream, &Blocker::wait, this));
  }
  ~Blocker() {
    release_.set_value();
    cudaStreamSynchronize(stream_);
  }

  [[nodiscard]] bool still_blocks() const { return cudaStreamQuery(stream_) == cudaErrorNotReady; }

 private:
  static void wait(void* blocker) {
    const auto& self = *static_cast<const Blocker*>(blocker);
    self.released_.wait_for(self.patience_);
  }

  cudaStream_t stream_;
  std::chrono::seconds patience_;
  std::promise<void> release_;
  std::future<void> released_ = release_.get_future();
};

// In a new process, so that this is the first run of the kernels as well as of the plan.
DEVICE_TEST(CudaGraphs, CaptureAPlansFirstRun, every_kind({.cuda = {.fp32 = {8, 16, 17}}}),
            images({.cuda = {.fp32 = {9}}})) {
  expect_in_new_process([&] {
    const Problem problem = padded(batch(3), kind());
    const Layout in_layout = Layout::input(problem, kind());
    const Layout out_layout = Layout::output(problem, kind());
    const auto plan = plan_of<Real>(device(), problem, kind());
    const auto stream = make_stream();
    Buffer<Real> in(device(), std::max(span_in_parts(in_layout), span_in_parts(out_layout)));
    Buffer<Real> out(device(), span_in_parts(out_layout));
    const auto graph = capture(stream.get(), [&] {
      plan.execute(in.data(), out.data(), {.stream = stream.get()});
      plan.execute(in.data(), in.data(), {.stream = stream.get()});
    });
    const auto replay = instantiate(graph);

    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const Values<Real> input = noise<Real>(in_layout, seed);
      in.copy_from_host(as_parts(in_layout, input, in.size()), stream.get());
      cuda_call(cudaGraphLaunch(replay.get(), stream.get()));
      for (const Buffer<Real>* result : {&out, &in}) {
        EXPECT_TRUE(is_transform_of(read_parts(out_layout, result->to_host(stream.get()).data()),
                                    input, problem, kind()))
            << (result == &in ? "in place" : "out of place");
      }
    }
  });
}

DEVICE_TEST(CudaGraphs, ShowOneLaunchForAnyAxis, {.cuda = once()}) {
  const auto stream = make_stream();
  const Problem wide{.shape = {16, 256, 8001}, .axes = {1}};
  const auto cube = [](int axis) { return Problem{.shape = {128, 128, 128}, .axes = {axis}}; };
  for (const Problem& problem : {cube(0), cube(1), cube(2), wide}) {
    const Plan<Complex> plan(device(), problem);
    Buffer<Complex> data(device(), Layout(problem.shape).size());
    const auto graph = capture(
        stream.get(), [&] { plan.execute(data.data(), data.data(), {.stream = stream.get()}); });
    std::size_t nodes = 0;
    cuda_call(cudaGraphGetNodes(graph.get(), nullptr, &nodes));
    EXPECT_EQ(nodes, 1U) << describe(problem);
  }
}

// A table sent through the default stream would still be on its way. Planning may wait for it.
DEVICE_TEST(CudaStreams, PlansAreReadyThoughTheDefaultStreamIsBusy, {.cuda = {.fp32 = {16}}}) {
  expect_in_new_process([&] {
    const Problem problem{.shape = {3, length()}};
    const Values<Real> input = noise<Real>(Layout(problem.shape).size(), 1);
    GuardedArray<Real> data(device(), Layout(problem.shape), input);
    const auto stream = make_stream();

    const Blocker blocker(nullptr, 4s);
    const Plan<Complex> plan(device(), problem);
    plan.execute(data.data(), data.data(), {.stream = stream.get()});
    EXPECT_TRUE(is_transform_of(data.read(stream.get()), input, problem));
  });
}

DEVICE_TEST(CudaStreams, ExecutionDoesNotWaitForTheDefaultStream, {.cuda = {.fp32 = {8, 16, 17}}}) {
  const Problem problem{.shape = {3, length()}};
  const Values<Real> input = noise<Real>(Layout(problem.shape).size(), 1);
  GuardedArray<Real> data(device(), Layout(problem.shape), input);
  const auto stream = make_stream();
  const Plan<Complex> plan(device(), problem);
  EXPECT_TRUE(number() < 17 || plan.workspace_bytes() > 0) << "no case takes memory from the pool";
  {
    const Blocker blocker(nullptr, 15s);
    plan.execute(data.data(), data.data(), {.stream = stream.get()});
    cuda_call(cudaStreamSynchronize(stream.get()));
    EXPECT_TRUE(blocker.still_blocks());
  }
  EXPECT_TRUE(is_transform_of(data.read(), input, problem));
}

DEVICE_TEST(CudaStreams, ExecutionQueuesBehindEarlierWorkAndReturns,
            {.cuda = {.fp32 = {8, 16, 17}}}) {
  const Problem problem{.shape = {3, length()}};
  const Values<Real> input = noise<Real>(Layout(problem.shape).size(), 1);
  GuardedArray<Real> data(device(), Layout(problem.shape), input);
  const auto stream = make_stream();
  const Plan<Complex> plan(device(), problem);
  {
    const Blocker blocker(stream.get(), 15s);
    plan.execute(data.data(), data.data(), {.stream = stream.get()});
    EXPECT_TRUE(data.untouched());
    EXPECT_TRUE(blocker.still_blocks());
  }
  EXPECT_TRUE(is_transform_of(data.read(), input, problem));
}

DEVICE_TEST(CudaStreams, APlanMayBeDestroyedWhileItsWorkIsQueued, {.cuda = {.fp32 = {17}}}) {
  const Problem problem{.shape = {3, length()}};
  const Values<Real> input = noise<Real>(Layout(problem.shape).size(), 1);
  GuardedArray<Real> data(device(), Layout(problem.shape), input);
  const auto stream = make_stream();
  auto plan = std::make_unique<Plan<Complex>>(device(), problem);
  {
    const Blocker blocker(stream.get(), 1s);
    plan->execute(data.data(), data.data(), {.stream = stream.get()});
    plan.reset();
  }
  EXPECT_TRUE(is_transform_of(data.read(), input, problem));
}

}  // namespace
}  // namespace stagefft::test
