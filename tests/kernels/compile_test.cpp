// Default plans through NVRTC, which needs no GPU.

#include <set>

#include "fft/cuda/compiler.hpp"
#include "tests/api/fixture.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

using plans::Arrangement;

/// NVRTC's disk cache keeps no report.
const int uncached = setenv("CUDA_CACHE_DISABLE", "1", 0);

testing::AssertionResult compiles_without_spills(const std::string& name, int architecture) {
  const std::string log = cuda::compile(name, architecture).log;
  if (log.find(" 0 bytes stack frame, 0 bytes spill stores") != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << name << "\n" << log;
}

void expect_no_spills(const Problem& problem, Precision precision,
                      const plans::DeviceLimits& device) {
  static std::set<std::pair<std::string, int>> passed;
  for (const gpu::Kernel& kernel : gpu::kernels_for(default_schedule(problem, precision, device))) {
    if (passed.contains({kernel.name, device.architecture})) continue;
    ASSERT_TRUE(compiles_without_spills(kernel.name, device.architecture)) << describe(problem);
    passed.emplace(kernel.name, device.architecture);
  }
}

// These need no device. They are listed under the CPU to get a test for each length.

DEVICE_TEST(HopperKernels, ForRowsDoNotSpill, {.cpu = both(range(0, 30))}) {
  Problem problem = gibibyte_of(Arrangement::rows, precision_of<Real>, number());
  expect_no_spills(problem, precision_of<Real>, plans::h100);
  problem.direction = Direction::inverse;
  expect_no_spills(problem, precision_of<Real>, plans::h100);
}

DEVICE_TEST(HopperKernels, ForColumnsDoNotSpill, {.cpu = both(range(1, 24))}) {
  expect_no_spills(gibibyte_of(Arrangement::columns, precision_of<Real>, number()),
                   precision_of<Real>, plans::h100);
}

DEVICE_TEST(HopperKernels, ForOtherLayoutsDoNotSpill,
            {.cpu = {{1, 6, 11, 12, 13, 16, 19}, {2, 8, 14}}}) {
  const std::int64_t n = length();
  for (const Problem& problem :
       {Problem{.shape = {n}},
        {.shape = {100, 300, n}, .in_strides = {400 * n, n + 4, 1}},
        {.shape = {7, n, 1001}, .axes = {1}, .direction = Direction::inverse},
        {.shape = {100, n, 3}, .axes = {1}}}) {
    expect_no_spills(problem, precision_of<Real>, plans::h100);
  }
}

DEVICE_TEST(OtherArchitectures, CompileWithoutSpills, {.cpu = {{12, 16}, {14}}}) {
  for (const plans::DeviceLimits& device : {t4, a100, rtx5090}) {
    expect_no_spills(gibibyte_of(Arrangement::rows, precision_of<Real>, number()),
                     precision_of<Real>, device);
  }
}

TEST(SpillCheck, FailsWhenRegistersRunShort) {
  const plans::Transform transform = plans::validate({.shape = {1024}}, Precision::fp32);
  const plans::Recipe recipe =
      plans::parse_recipe("stages=10 lines=4 points=32 blocks=12", transform);
  EXPECT_FALSE(compiles_without_spills(
      gpu::kernels_for(plans::make_schedule(transform, recipe, plans::h100)).at(0).name, 90));
}

}  // namespace
}  // namespace stagefft::test
