// Kernels and tables are released once nothing uses them, and no sooner.

#include <chrono>
#include <thread>

#include "fft/cuda/context_cache.hpp"
#include "tests/cuda/scenes.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

/// While it lives, nothing that is unused is kept.
class KeepingNothing {
 public:
  KeepingNothing() = default;
  ~KeepingNothing() { cuda::ContextCache::most_unused_bytes = bound_; }
  KeepingNothing(const KeepingNothing&) = delete;
  KeepingNothing& operator=(const KeepingNothing&) = delete;

 private:
  std::size_t bound_ = cuda::ContextCache::most_unused_bytes.exchange(0);
};

/// Loads the problem's kernel, and expires when that is released. The kernel must not spill, or a
/// plan takes another.
std::weak_ptr<const void> kernel_of(const Device& device, const Problem& problem) {
  const gpu::Runtime& runtime = runtime_of(device);
  const plans::Schedule schedule = default_schedule(problem, Precision::fp32, runtime.limits());
  return runtime.load_kernels(gpu::kernels_for(schedule)).at(0).owner;
}

/// Makes and drops a plan whose kernel is not loaded, which releases whatever is unused.
void plan_another(const Device& device) {
  static int calls = 0;
  const Plan<std::complex<float>> plan(device, {.shape = {64, ++calls % 2 == 0 ? 33 : 39}});
}

// 1013 takes Bluestein's algorithm, so its plan has a filter and chirps besides.
DEVICE_TEST(UnusedKernels, AreReleasedButNotThoseOfAGraph, {.cuda = {.fp32 = {1024, 1013}}}) {
  const KeepingNothing scene;
  const auto stream = make_stream();
  const Problem problem{.shape = {5, number()}};
  const Values<Real> input = noise<Real>(5 * static_cast<std::size_t>(number()), 1);
  const Buffer<Complex> in(device(), input);
  Buffer<Complex> out(device(), input.size());
  std::optional<Plan<Complex>> plan(std::in_place, device(), problem);
  auto graph =
      instantiate(capture(stream.get(), [&] { plan->execute(in, out, {.stream = stream.get()}); }));
  const auto kernel = kernel_of(device(), problem);
  plan.reset();

  for (int round = 0; round < 3; ++round) plan_another(device());
  EXPECT_FALSE(kernel.expired());
  // This would take the place of any table that had been freed.
  std::vector<Buffer<Complex>> zeros;
  for (int size = 64; size <= 8192; size += 64)
    zeros.emplace_back(device(), Values<Real>(static_cast<std::size_t>(size)));
  cuda_call(cudaGraphLaunch(graph.get(), stream.get()));
  cuda_call(cudaStreamSynchronize(stream.get()));
  EXPECT_TRUE(is_transform_of(out.to_host(), input, problem));

  // CUDA reports a graph's end from another thread.
  graph.reset();
  for (int round = 0; round < 200 && !kernel.expired(); ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    plan_another(device());
  }
  EXPECT_TRUE(kernel.expired());
}

// Its parts meet in a workspace, and one of them has chirps and a filter.
DEVICE_TEST(UnusedKernels, OfAPlanInPartsStayWithItsGraph, {.cuda = once()}) {
  const KeepingNothing scene;
  const auto stream = make_stream();
  const Problem problem{.shape = {67, 12}, .axes = {0, 1}, .direction = Direction::inverse};
  const Buffer<Complex> in(device(), noise<Real>(67 * 7, 1));
  Buffer<Real> expected(device(), 67 * 12);
  Buffer<Real> out(device(), 67 * 12);
  std::optional<Plan<Complex, Real>> plan(std::in_place, device(), problem);
  plan->execute(in, expected, {.stream = stream.get()});
  const auto graph =
      instantiate(capture(stream.get(), [&] { plan->execute(in, out, {.stream = stream.get()}); }));
  plan.reset();
  for (int round = 0; round < 3; ++round) plan_another(device());
  cuda_call(cudaGraphLaunch(graph.get(), stream.get()));
  EXPECT_EQ(out.to_host(stream.get()), expected.to_host(stream.get()));
}

DEVICE_TEST(UnusedKernels, AreReleasedBesideACaptureAndQueuedWork, {.cuda = {.fp32 = {1001}}}) {
  const KeepingNothing scene;
  const auto queued = make_stream();
  const auto captured = make_stream();
  const Problem problem{.shape = {2000, number()}};
  const Values<Real> input = noise<Real>(2000 * static_cast<std::size_t>(number()), 1);
  const Buffer<Complex> in(device(), input);
  Buffer<Complex> out(device(), input.size());
  const auto kernel = kernel_of(device(), problem);
  capture(captured.get(), [&] {
    std::thread([&] {
      {
        const Plan<Complex> plan(device(), problem);
        for (int run = 0; run < 500; ++run) plan.execute(in, out, {.stream = queued.get()});
      }
      for (int round = 0; round < 2; ++round) plan_another(device());
    }).join();
  });
  EXPECT_TRUE(kernel.expired());
  cuda_call(cudaStreamSynchronize(queued.get()));
  EXPECT_TRUE(is_transform_of(out.to_host(), input, problem));
}

}  // namespace
}  // namespace stagefft::test
