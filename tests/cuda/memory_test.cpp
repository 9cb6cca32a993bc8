// The kinds of memory that a CUDA plan meets, and what happens when there is none.

#include <algorithm>
#include <span>

#include "reference/layout.hpp"
#include "tests/cuda/cuda_call.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

/// Transforms two rows in place, in memory that the host can reach too.
template <class Real>
void check_shared_memory(const Device& device, std::int64_t length, void* memory) {
  const Problem problem{.shape = {2, length}};
  const Values<Real> input = noise<Real>(Layout(problem.shape).size(), 1);
  const std::span data(static_cast<std::complex<Real>*>(memory), input.size());
  const Plan<std::complex<Real>> plan(device, problem);
  std::ranges::copy(input, data.begin());
  plan.execute(data.data(), data.data());
  device.synchronize();
  EXPECT_TRUE(is_transform_of({data.begin(), data.end()}, input, problem));
}

DEVICE_TEST(CudaMemory, MayBeManaged, {.cuda = {.fp32 = {8, 16}}}) {
  void* memory = nullptr;
  cuda_call(cudaMallocManaged(&memory, 2 * sizeof(Complex) << number()));
  const std::shared_ptr<void> owner(memory, cudaFree);
  check_shared_memory<Real>(device(), length(), memory);
}

DEVICE_TEST(CudaMemory, MayBePinnedAndMapped, {.cuda = {.fp32 = {8, 16}}}) {
  void* memory = nullptr;
  cuda_call(cudaHostAlloc(&memory, 2 * sizeof(Complex) << number(), cudaHostAllocMapped));
  const std::shared_ptr<void> owner(memory, cudaFreeHost);
  check_shared_memory<Real>(device(), length(), memory);
}

DEVICE_TEST(CudaMemory, MustNotBePageable, {.cuda = {.fp32 = {17}}}) {
  const Problem problem{.shape = {3, length()}};
  const Plan<Complex> plan(device(), problem);
  GuardedArray<Real> host(Device::cpu(), Layout(problem.shape));
  GuardedArray<Real> gpu(device(), Layout(problem.shape));
  std::vector<std::byte> workspace(plan.workspace_bytes());
  static_cast<void>(cudaGetLastError());  // whatever earlier tests left

  EXPECT_TRUE(refuses([&] { plan.execute(host.data(), gpu.data()); }, {": in ", "pageable"}));
  EXPECT_TRUE(refuses([&] { plan.execute(gpu.data(), host.data()); }, {": out ", "pageable"}));
  EXPECT_TRUE(refuses([&] { plan.execute(gpu.data(), gpu.data(), {.workspace = workspace}); },
                      {": workspace ", "pageable"}));
  EXPECT_TRUE(host.untouched());
  EXPECT_TRUE(gpu.untouched());
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  check<Real>(problem);
}

DEVICE_TEST(CudaMemory, MustNotBeAnotherGpus, {.cuda = {.fp32 = {8}}}) {
  int count = 0;
  cuda_call(cudaGetDeviceCount(&count));
  if (count < 2) GTEST_SKIP() << "this needs two GPUs";

  const Problem problem{.shape = {3, length()}};
  const Device second = Device::cuda(1);
  const Plan<Complex> plan(second, problem);
  GuardedArray<Real> foreign(Device::cuda(0), Layout(problem.shape));
  EXPECT_TRUE(refuses([&] { plan.execute(foreign.data(), foreign.data()); }, {": in "}));
  EXPECT_TRUE(foreign.untouched());
  EXPECT_TRUE(matches_fftw(second, problem, Placement::in_place, planned<Real>(second, problem)));

  int current = -1;
  cuda_call(cudaGetDevice(&current));
  EXPECT_EQ(current, 0);
}

// A reset frees whatever the library has cached on the device.
DEVICE_TEST(CudaMemory, MayBeResetBetweenPlans, {.cuda = {.fp32 = {17}}}) {
  expect_in_new_process([&] {
    const Problem problem{.shape = {3, length()}};
    const auto plan_and_run = [&](const Device& gpu) {
      const Plan<Complex> plan(gpu, problem);
      EXPECT_GT(plan.workspace_bytes(), 0U) << "the plan leaves the pool unused";
      return matches_fftw<Real>(gpu, problem, Placement::in_place,
                                [&](const Complex* in, Complex* out) { plan.execute(in, out); });
    };
    EXPECT_TRUE(plan_and_run(device()));
    cuda_call(cudaDeviceReset());
    EXPECT_TRUE(plan_and_run(device())) << "with a Device from before the reset";
    cuda_call(cudaDeviceReset());
    EXPECT_TRUE(plan_and_run(Device::best())) << "with a new Device";
  });
}

DEVICE_TEST(CudaMemory, OnceResetLeavesOldPlansRefused, {.cuda = {.fp32 = {8, 17}}}) {
  expect_in_new_process([&] {
    const Problem problem{.shape = {3, length()}};
    const Plan<Complex> old(device(), problem);
    const Plan<Complex> of_a_prime(device(), {.shape = {2, length() == 256 ? 251 : 131071}});
    cuda_call(cudaDeviceReset());
    GuardedArray<Real> data(device(), reference::Layout(problem.shape));
    for (const Plan<Complex>* plan : {&old, &of_a_prime})
      EXPECT_TRUE(refuses([&] { plan->execute(data.data(), data.data()); }, {"cudaDeviceReset"}));
    EXPECT_TRUE(data.untouched());
  });
}

/// Holds all of the current GPU's free memory.
std::vector<std::shared_ptr<void>> hoard_memory() {
  std::vector<std::shared_ptr<void>> blocks;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 4096; bytes /= 2) {
    void* memory = nullptr;
    while (cudaMalloc(&memory, bytes) == cudaSuccess) blocks.emplace_back(memory, cudaFree);
  }
  static_cast<void>(cudaGetLastError());
  return blocks;
}

DEVICE_TEST(HugeShortage, OfGpuMemoryIsReportedAndPasses, {.cuda = {.fp32 = {23}}}) {
  // In a new process, where no earlier test has left memory in the library's pool.
  expect_in_new_process([&] {
    const Problem problem{.shape = {length()}};
    const Plan<Complex> plan(device(), problem);
    const Solver<Real> solver = [&](const Complex* in, Complex* out) { plan.execute(in, out); };
    GuardedArray<Real> data(device(), Layout(problem.shape));

    auto hoard = hoard_memory();
    EXPECT_TRUE(refuses([&] { solver(data.data(), data.data()); }, {"memory"}));
    try {
      Plan<Complex>(device(), {.shape = {3, 1 << 18}});
    } catch (const Error& error) {  // its few small tables may or may not find a gap
      EXPECT_THAT(error.what(), testing::HasSubstr("memory"));
    }
    hoard.clear();

    EXPECT_TRUE(data.untouched());
    EXPECT_TRUE(matches_fftw(device(), problem, Placement::in_place, solver));
    check<Real>({.shape = {3, 1 << 18}});
  });
}

}  // namespace
}  // namespace stagefft::test
