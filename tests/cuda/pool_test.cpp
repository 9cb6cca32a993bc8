// A GPU poses as one that has no memory pools.

#include <atomic>
#include <optional>
#include <thread>

#include "fft/cuda/driver.hpp"
#include "tests/cuda/scenes.hpp"

namespace stagefft::test {
namespace {

/// Less the frees.
std::atomic<int> allocations = 0;

/// For the rest of the process.
void take_pools_away() {
  static const cuda::Driver real = cuda::driver();
  cuda::Driver& posing = cuda::driver();
  posing.device_get_attribute = [](int* value, CUdevice_attribute which, CUdevice device) {
    const CUresult status = real.device_get_attribute(value, which, device);
    if (which == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) *value = 0;
    return status;
  };
  posing.mem_pool_create = [](CUmemoryPool*, const CUmemPoolProps*) {
    return CUDA_ERROR_NOT_SUPPORTED;
  };
  posing.mem_alloc = [](CUdeviceptr* address, std::size_t bytes) {
    ++allocations;
    return real.mem_alloc(address, bytes);
  };
  posing.mem_free = [](CUdeviceptr address) {
    --allocations;
    return real.mem_free(address);
  };
}

DEVICE_TEST(WithoutPools, StreamsKeepTheirWorkspacesApart, {.cuda = {.fp32 = {20}}}) {
  expect_in_new_process([&] {
    take_pools_away();
    const Problem problem = batch(4);
    std::optional<Plan<Complex>> plan(std::in_place, device(), problem);
    ASSERT_GT(plan->workspace_bytes(), 0U);
    const int before = allocations;
    const auto run = [&](std::uint64_t seed) {
      const Values<Real> input = noise<Real>(static_cast<std::size_t>(4 * length()), seed);
      const auto stream = make_stream();
      std::vector<Buffer<Complex>> arrays;
      arrays.reserve(8);
      while (arrays.size() < 8) arrays.emplace_back(device(), input);
      for (Buffer<Complex>& data : arrays) plan->execute(data, data, {.stream = stream.get()});
      const Values<Real> first = arrays[0].to_host(stream.get());
      EXPECT_TRUE(is_transform_of(first, input, problem));
      for (const Buffer<Complex>& data : arrays) EXPECT_TRUE(data.to_host(stream.get()) == first);
    };
    {
      const std::array threads = {std::jthread(run, 1), std::jthread(run, 2), std::jthread(run, 3)};
    }
    EXPECT_THAT(allocations - before, testing::AllOf(testing::Ge(1), testing::Le(3)));
    {
      const GreenContext green(16);
      run(4);
    }
    EXPECT_LE(allocations - before, 3);
    plan.reset();
    EXPECT_EQ(allocations, before);
  });
}

DEVICE_TEST(WithoutPools, AGraphKeepsOneWorkspaceAndOutlivesItsPlan, {.cuda = {.fp32 = {17}}}) {
  expect_in_new_process([&] {
    take_pools_away();
    const Problem problem = batch(3);
    const Values<Real> input = noise<Real>(static_cast<std::size_t>(3 * length()), 1);
    std::array arrays = {Buffer<Complex>(device(), input), Buffer<Complex>(device(), input)};
    const auto stream = make_stream();
    std::optional<Plan<Complex>> plan(std::in_place, device(), problem);
    const int before = allocations;
    const auto instance = instantiate(capture(stream.get(), [&] {
      for (Buffer<Complex>& data : arrays) plan->execute(data, data, {.stream = stream.get()});
    }));
    EXPECT_EQ(allocations, before + 1);
    EXPECT_TRUE(
        matches_fftw<Real>(device(), problem, Placement::in_place,
                           [&](const Complex* in, Complex* out) { plan->execute(in, out); }));
    EXPECT_EQ(allocations, before + 2);
    plan.reset();
    EXPECT_EQ(allocations, before + 1);

    cuda_call(cudaGraphLaunch(instance.get(), stream.get()));
    for (const Buffer<Complex>& data : arrays) {
      EXPECT_TRUE(is_transform_of(data.to_host(stream.get()), input, problem));
    }
  });
}

DEVICE_TEST(WithoutPools, APlanMayOutliveItsContext, {.cuda = {.fp32 = {17}}}) {
  expect_in_new_process([&] {
    take_pools_away();
    std::optional<Solver<Real>> solver;
    {
      const OwnContext own;
      solver = pooled<Real>(device(), batch(3), kind());
      EXPECT_TRUE(matches_fftw(device(), batch(3), Placement::in_place, *solver));
    }
    const int before = allocations;
    solver.reset();
    EXPECT_EQ(allocations, before);
  });
}

}  // namespace
}  // namespace stagefft::test
