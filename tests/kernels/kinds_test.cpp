// One small case of each kind of kernel, to run under compute-sanitizer and ncu.

#include "tests/api/fixture.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

/// Scheduled for a GPU with two multiprocessors and little L2, so that small data joins passes and
/// laps a ring.
template <class Real>
void check_kind(const Device& device, const Problem& problem, const char* recipe) {
  plans::DeviceLimits limits = runtime_of(device).limits();
  limits.multiprocessors = 2;
  limits.l2_bytes = 16 << 10;
  const plans::Transform transform = plans::validate(problem, precision_of<Real>);
  const plans::Recipe parsed = plans::parse_recipe(recipe, transform);
  if (1 << parsed.passes[0].cluster_bits > limits.blocks_per_cluster) GTEST_SKIP() << "no clusters";
  check_schedule<Real>(device, problem, plans::make_schedule(transform, parsed, limits));
}

Cases gpus() { return {.emulated = both({0}), .cuda = both({0})}; }

DEVICE_TEST(KernelKind, ShortRows, gpus()) {
  check_kind<Real>(device(), {.shape = {1024, 8}}, "stages=3 lines=64 points=4 blocks=8 whole");
}

DEVICE_TEST(KernelKind, Rows, gpus()) {
  check_kind<Real>(device(), {.shape = {12, 4096}},
                   "stages=12 lines=1 points=16 blocks=2 prefetch");
}

DEVICE_TEST(KernelKind, Columns, gpus()) {
  check_kind<Real>(device(), {.shape = {256, 128}, .axes = {0}},
                   "stages=8 lines=16 points=16 blocks=2");
}

DEVICE_TEST(KernelKind, Textbook, gpus()) {
  check_kind<Real>(device(), {.shape = {2, 4096}},
                   "stages=10 lines=4 points=16 blocks=2, stages=1 lines=512 points=4 blocks=4, "
                   "stages=1 lines=512 points=4 blocks=4");
}

DEVICE_TEST(KernelKind, Cluster, gpus()) {
  check_kind<Real>(device(), {.shape = {3, 8192}},
                   "stages=13 lines=1 points=16 blocks=4 cluster=4");
}

DEVICE_TEST(KernelKind, Joined, gpus()) {
  check_kind<Real>(
      device(), {.shape = {12, 1 << 14}},
      "stages=7 lines=16 points=16 blocks=4, stages=7 lines=16 points=16 blocks=4, joined");
}

}  // namespace
}  // namespace stagefft::test
