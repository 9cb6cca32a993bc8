// Plans and buffers in green contexts, and in contexts that a program creates and destroys.

#include <algorithm>
#include <optional>
#include <thread>

#include "tests/cuda/scenes.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

// One block, a cluster, and joined passes with a workspace.
DEVICE_TEST(GreenContexts, RunPlansOfThePrimaryOne, {.cuda = {.fp32 = {8, 15, 18}}}) {
  const Problem problem = batch(64);
  const Solver<Real> solver = pooled<Real>(device(), problem, kind());
  const GreenContext green(16);
  for (const Placement placement : placements(problem, kind())) {
    EXPECT_TRUE(matches_fftw(device(), problem, placement, solver));
  }
}

DEVICE_TEST(GreenContexts, RunPlansThatHaveLargerClustersElsewhere, {.cuda = once()}) {
  const Problem problem{.shape = {64, 7 * 8192}};
  const Plan<Complex> plan(device(), problem);
  if (plan.describe().find("cluster of 16") == std::string::npos)
    GTEST_SKIP() << "this needs clusters of 16";
  const Solver<Real> solver = pooled<Real>(device(), problem, kind());
  for (const unsigned multiprocessors : {8U, 16U, 64U}) {
    const GreenContext green(multiprocessors);
    EXPECT_TRUE(matches_fftw(device(), problem, Placement::out_of_place, solver));
  }
}

DEVICE_TEST(GreenContexts, GetPlansThatFitAndOutliveThem, {.cuda = {.fp32 = {8, 15, 16, 18, 21}}},
            real_only({.cuda = {.fp32 = {16}}}), images({.cuda = {.fp32 = {8}}})) {
  const Problem problem = batch(std::max<std::int64_t>((1 << 21) / points(), 2));
  std::optional<Solver<Real>> solver;
  {
    const GreenContext green(4, true);
    solver = pooled<Real>(device(), problem, kind());
    EXPECT_TRUE(matches_fftw(device(), problem, Placement::out_of_place, *solver));
    check<Real>(problem);
  }
  EXPECT_TRUE(matches_fftw(device(), problem, Placement::out_of_place, *solver));
}

DEVICE_TEST(GreenContexts, LeaveTheirBuffersAndFiltersBehind, {.cuda = once()}) {
  const std::vector<Real> twice{2};
  std::optional<Buffer<Real>> data;
  std::optional<Pipeline<Real>> pipeline;
  {
    const GreenContext green(16);
    data.emplace(device(), std::vector<Real>(256, 1));
    pipeline.emplace(device(), Problem{.shape = {256}}, std::vector<Operation>{Convolve{twice}});
  }
  pipeline->execute(data->data(), data->data());
  EXPECT_EQ(data->to_host().at(0), 2);
}

DEVICE_TEST(GreenContexts, DoNotNarrowWhatSynchronizeWaitsFor, {.cuda = once()}) {
  const auto dawdle = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(200)); };
  const auto outside = make_stream();
  const GreenContext green(16);
  const auto inside = make_stream();
  for (cudaStream_t stream : {outside.get(), inside.get()}) {
    cuda_call(cudaLaunchHostFunc(stream, dawdle, nullptr));
    device().synchronize();
    EXPECT_EQ(cudaStreamQuery(stream), cudaSuccess);
  }
}

DEVICE_TEST(GreenContexts, RefuseClustersThatTheyCannotHold, {.cuda = {.fp32 = {15}}}) {
  if (runtime_of(device()).limits().architecture != 90) GTEST_SKIP() << "this needs an sm_90";
  const Problem problem = batch(64);
  const Plan<Complex> plan(device(), problem);
  GuardedArray<Real> data(device(), reference::Layout(problem.shape));
  const GreenContext green(4, true);
  EXPECT_TRUE(refuses([&] { plan.execute(data.data(), data.data()); },
                      {"clusters of 8 blocks", "allows 2", "while that context is current"}));
  EXPECT_TRUE(data.untouched());
}

// The rows go first, with no cluster, and the columns then need one.
DEVICE_TEST(GreenContexts, RefuseALaterPartBeforeTheFirstWrites, {.cuda = once()}) {
  const Problem problem{.shape = {40, 4096, 67}, .axes = {1, 2}};
  const Plan<Complex> plan(device(), problem);
  if (runtime_of(device()).limits().architecture != 90) GTEST_SKIP() << "this needs an sm_90";
  const reference::Layout layout(problem.shape);
  GuardedArray<Real> data(device(), layout, noise<Real>(layout.size(), 1));
  const GreenContext green(4, true);
  EXPECT_TRUE(
      refuses([&] { plan.execute(data.data(), data.data()); }, {"clusters of", "allows 2"}));
  EXPECT_TRUE(data.untouched());
}

DEVICE_TEST(OwnContexts, HaveTheirOwnPlans, {.cuda = {.fp32 = {17}}}) {
  const Plan<Complex> of_primary(device(), batch(3));
  const OwnContext own;
  check<Real>(batch(3));
  GuardedArray<Real> data(device(), reference::Layout(batch(3).shape));
  EXPECT_TRUE(
      refuses([&] { of_primary.execute(data.data(), data.data()); }, {"another CUDA context"}));
}

// A new context hands out the same addresses again.
DEVICE_TEST(OwnContexts, MayBeOutlivedByTheirObjects, {.cuda = {.fp32 = {17}}}) {
  const std::vector<Complex> ones(static_cast<std::size_t>(length()), 1);
  std::optional<Buffer<Complex>> stale;
  std::optional<Pipeline<Complex>> stale_filter;
  {
    const OwnContext first;
    stale.emplace(device(), ones.size());
    stale_filter.emplace(device(), batch(1), std::vector<Operation>{Convolve{ones}});
    stale_filter->execute(stale->data(), stale->data());
    device().synchronize();
  }

  const OwnContext second;
  std::vector<Buffer<Complex>> fresh;
  fresh.reserve(16);
  while (fresh.size() < 16) fresh.emplace_back(device(), ones);
  const auto reuses = [&](const Buffer<Complex>& each) { return each.data() == stale->data(); };
  EXPECT_TRUE(std::ranges::any_of(fresh, reuses)) << "this test shows nothing";
  EXPECT_TRUE(refuses([&] { stale->copy_from_host(Values<Real>(ones.size())); }, {"destroyed"}));
  stale.reset();
  stale_filter.reset();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  for (const Buffer<Complex>& each : fresh) {
    cudaPointerAttributes attributes{};
    cuda_call(cudaPointerGetAttributes(&attributes, each.data()));
    ASSERT_EQ(attributes.type, cudaMemoryTypeDevice) << "it has been freed";
    EXPECT_TRUE(each.to_host() == ones);
  }
}

DEVICE_TEST(OwnContexts, GetTheirMemoryBackFromAnyThread, {.cuda = once()}) {
  const OwnContext own;
  std::optional<Buffer<int>> buffer(std::in_place, device(), 1 << 20);
  const int* const address = buffer->data();
  std::jthread([&] { buffer.reset(); }).join();
  cudaPointerAttributes attributes{};
  cuda_call(cudaPointerGetAttributes(&attributes, address));
  EXPECT_EQ(attributes.type, cudaMemoryTypeUnregistered);
}

}  // namespace
}  // namespace stagefft::test
