// A GPU poses as a T4 and as an A100, and so runs their default plans and their code.

#include "tests/cuda/cuda_call.hpp"
#include "tests/pipelines/pipeline_features.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

/// Those that are no newer than the real one. It skips the test if the driver cannot load PTX.
std::vector<Device> older_gpus(const Device& real) {
  int driver_version = 0;
  cuda_call(cudaDriverGetVersion(&driver_version));
  if (driver_version < CUDART_VERSION) {
    [] { GTEST_SKIP() << "the driver is older than the toolkit"; }();
    return {};
  }
  std::vector<Device> devices;
  for (const plans::DeviceLimits& limits : {t4, a100}) {
    const plans::DeviceLimits& own = runtime_of(real).limits();
    if (limits.architecture > own.architecture ||
        limits.shared_bytes_per_block > own.shared_bytes_per_block)
      continue;
    devices.emplace_back(make_cuda_backend(0, &limits));
  }
  return devices;
}

template <class Real>
void check_older_gpus(const Device& real, const Problem& problem, Kind kind) {
  for (const Device& older : older_gpus(real)) {
    SCOPED_TRACE(runtime_of(older).limits().architecture);
    for (const Placement placement : placements(problem, kind)) {
      const Problem own = arranged(problem, kind, placement);
      EXPECT_TRUE(matches_fftw(older, own, placement, planned<Real>(older, own, kind)));
    }
  }
}

// From 2^16 points on, the batch overflows an A100's L2, so that passes join.
DEVICE_TEST(OlderGpus, Transform, {.cuda = {{3, 10, 13, 16, 21}, {12, 17}}},
            real_only({.cuda = {{12, 18}}}), images({.cuda = {{5, 9}}})) {
  const std::int64_t bytes =
      points() * std::int64_t{sizeof(Real)} * (kind() == Kind::complex ? 2 : 1);
  const Problem problem = points() < 1 << 16 ? uneven_batch() : batch((a100.l2_bytes / bytes) + 1);
  if (points() >= 1 << 16 && points() <= 1 << 18) {
    EXPECT_THAT(plans::describe(default_schedule(problem, precision_of<Real>, a100, {}, kind())),
                testing::HasSubstr("through L2"));
  }
  check_older_gpus<Real>(device(), problem, kind());
}

DEVICE_TEST(OlderGpus, TransformColumns, {.cuda = {{8, 14}}}) {
  check_older_gpus<Real>(device(), {.shape = {length(), 96}, .axes = {0}}, kind());
}

// Before sm_80, fp16 and bf16 are rounded by other instructions.
DEVICE_TEST(OlderGpus, RunPipelines, {.cuda = {{8, 16}}}) {
  for (const Device& older : older_gpus(device())) {
    SCOPED_TRACE(runtime_of(older).limits().architecture);
    for (const Features& features :
         {filtered(reshaping(target()), Taps::per_channel), integrating(target()),
          Features{.in = Scalar::bf16, .out = Scalar::fp16}}) {
      EXPECT_TRUE(matches_unfused(older, with<Real>(features, uneven_batch(), kind())));
    }
  }
}

}  // namespace
}  // namespace stagefft::test
