// One small case of each kind of kernel, to run under compute-sanitizer and ncu.

#include <algorithm>

#include "tests/support/fixture.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

/// Scheduled for a GPU with two multiprocessors and little L2, so that small data joins passes and
/// reuses the buffers of a ring.
template <class Real>
void check_kind(const Device& device, const Problem& problem, const char* recipe,
                Kind kind = Kind::complex) {
  plans::DeviceLimits limits = runtime_of(device).limits();
  limits.multiprocessors = 2;
  limits.l2_bytes = 16 << 10;
  const plans::GpuProblem on_gpu = gpu_problem(problem, precision_of<Real>, kind);
  const plans::Recipe parsed = plans::parse_recipe(recipe, on_gpu);
  for (const plans::Tiling& tiling : parsed.passes) {
    if (tiling.cluster > limits.blocks_per_cluster) GTEST_SKIP() << "no clusters";
  }
  check_schedule<Real>(device, problem, plans::make_schedule(on_gpu, parsed, limits));
}

/// In each direction. The passes are listed from the real side to the spectrum.
template <class Real>
void check_real_kinds(const Device& device, const Problem& problem, std::vector<std::string> passes,
                      const std::string& ending = "") {
  for (const Kind kind : real_kinds) {
    std::string recipe;
    for (const std::string& pass : passes) recipe += (recipe.empty() ? "" : ", ") + pass;
    check_kind<Real>(device, padded(directed(problem, kind), kind), (recipe + ending).c_str(),
                     kind);
    std::ranges::reverse(passes);
  }
}

Cases gpus() { return {.emulated = both({0}), .cuda = both({0})}; }
/// Each real case has up to ten kernels to compile.
Cases fewer_gpus() { return {.emulated = once(), .cuda = both({0})}; }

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

DEVICE_TEST(KernelKind, LargestClusterWithALaterTrade, gpus()) {
  check_kind<Real>(device(), {.shape = {3, 1 << 14}},
                   "radices=8x16x16x8 lines=1 threads=64 blocks=4 cluster=16 trade=2");
}

DEVICE_TEST(KernelKind, RealVolumesOnTheLargestCluster, {.emulated = once(), .cuda = once()}) {
  check_real_kinds<Real>(
      device(), {.shape = {64, 64, 64}, .axes = {0, 1, 2}},
      {"stages=12 lines=8 points=16 blocks=4 cluster=16", "stages=5 lines=16 points=8 blocks=8"});
}

DEVICE_TEST(KernelKind, Joined, gpus()) {
  check_kind<Real>(
      device(), {.shape = {12, 1 << 14}},
      "stages=7 lines=16 points=16 blocks=4, stages=7 lines=16 points=16 blocks=4, joined");
}

DEVICE_TEST(KernelKind, Images, gpus()) {
  check_kind<Real>(device(), {.shape = {7, 32, 64}, .axes = {1, 2}},
                   "stages=11 lines=2 points=16 blocks=2");
}

DEVICE_TEST(KernelKind, VolumesOnACluster, gpus()) {
  check_kind<Real>(device(), {.shape = {3, 16, 16, 32}, .axes = {1, 2, 3}},
                   "stages=13 lines=1 points=16 blocks=4 cluster=4");
}

DEVICE_TEST(KernelKind, JoinedImages, fewer_gpus()) {
  check_kind<Real>(
      device(), {.shape = {12, 128, 128}, .axes = {1, 2}},
      "stages=7 lines=16 points=16 blocks=4, stages=7 lines=16 points=16 blocks=4, joined");
}

DEVICE_TEST(KernelKind, ShortRealRows, fewer_gpus()) {
  check_real_kinds<Real>(device(), {.shape = {1000, 8}}, {"stages=2 lines=128 points=4 blocks=8"});
}

DEVICE_TEST(KernelKind, RealRows, gpus()) {
  check_real_kinds<Real>(device(), {.shape = {11, 4096}},
                         {"stages=11 lines=2 points=16 blocks=2 prefetch"});
}

DEVICE_TEST(KernelKind, RealImages, fewer_gpus()) {
  check_real_kinds<Real>(device(), {.shape = {7, 32, 64}, .axes = {1, 2}},
                         {"stages=10 lines=2 points=16 blocks=2"});
}

DEVICE_TEST(KernelKind, RealRowsOnACluster, fewer_gpus()) {
  check_real_kinds<Real>(device(), {.shape = {3, 1 << 14}},
                         {"radices=16x8x8x8 lines=1 threads=128 blocks=2 cluster=4 trade=2"});
}

DEVICE_TEST(KernelKind, RealImagesOnACluster, fewer_gpus()) {
  check_real_kinds<Real>(device(), {.shape = {3, 60, 120}, .axes = {1, 2}},
                         {"radices=10x6x6x10 lines=2 threads=160 blocks=2 cluster=6 trade=2"});
}

DEVICE_TEST(KernelKind, MirrorLinesOnACluster, fewer_gpus()) {
  check_real_kinds<Real>(
      device(), {.shape = {3, 1 << 15}},
      {"stages=6 lines=16 points=8 blocks=4", "stages=8 lines=16 points=16 blocks=4 cluster=2"});
}

DEVICE_TEST(KernelKind, MirrorLinesToRealColumns, fewer_gpus()) {
  check_kind<Real>(device(),
                   {.shape = {24, 4096}, .out_strides = {1, 24}, .direction = Direction::inverse},
                   "stages=5 lines=64 points=8 blocks=2, stages=6 lines=16 points=8 blocks=4",
                   Kind::complex_to_real);
}

DEVICE_TEST(KernelKind, JoinedMirrorLines, fewer_gpus()) {
  check_real_kinds<Real>(
      device(), {.shape = {12, 1 << 14}},
      {"stages=7 lines=16 points=16 blocks=2", "stages=6 lines=32 points=16 blocks=2"}, ", joined");
}

// Other lengths. Most steps here take several rounds, or leave some threads idle.

DEVICE_TEST(KernelKind, MixedRows, gpus()) {
  check_kind<Real>(device(), {.shape = {11, 1430}},
                   "radices=13x10x11 lines=2 threads=160 blocks=2 prefetch");
}

DEVICE_TEST(KernelKind, ShortMixedRows, gpus()) {
  check_kind<Real>(device(), {.shape = {333, 15}}, "radices=15 lines=64 threads=96 blocks=2");
}

// The last step has no stages, and slots of its own.
DEVICE_TEST(KernelKind, MixedRowsInWholeCacheLines, gpus()) {
  check_kind<Real>(device(), {.shape = {333, 117}},
                   "radices=13x9 lines=16 threads=160 blocks=2 whole");
  check_kind<Real>(device(), {.shape = {7, 22, 30}, .axes = {1, 2}},
                   "radices=11x10x6 lines=2 threads=160 blocks=2 whole");
}

DEVICE_TEST(KernelKind, MixedCluster, gpus()) {
  check_kind<Real>(device(), {.shape = {3, 2520}},
                   "radices=12x14x15 lines=1 threads=96 blocks=2 cluster=3");
  check_kind<Real>(device(), {.shape = {720, 21}, .axes = {0}},
                   "radices=24x30 lines=16 threads=96 blocks=2 cluster=6");
}

DEVICE_TEST(KernelKind, JoinedWithPartialTiles, gpus()) {
  check_kind<Real>(device(), {.shape = {12, 63 * 110}},
                   "radices=9x7 lines=16 threads=96 blocks=2, radices=11x10 lines=8 threads=96 "
                   "blocks=2, joined");
}

DEVICE_TEST(KernelKind, JoinedWithAllTheColumns, fewer_gpus()) {
  check_kind<Real>(device(), {.shape = {9, 12, 15, 41}, .axes = {1, 2}},
                   "radices=12 lines=64 threads=64 blocks=2, radices=15 lines=64 threads=64 "
                   "blocks=2, joined width=64");
}

DEVICE_TEST(KernelKind, MixedImages, gpus()) {
  check_kind<Real>(device(), {.shape = {7, 30, 42}, .axes = {1, 2}},
                   "radices=15x14x6 lines=2 threads=192 blocks=2");
}

DEVICE_TEST(KernelKind, MixedRealRows, fewer_gpus()) {
  check_real_kinds<Real>(device(), {.shape = {11, 1050}},
                         {"radices=15x7x5 lines=4 threads=96 blocks=2"});
}

DEVICE_TEST(KernelKind, MixedRealImages, fewer_gpus()) {
  check_real_kinds<Real>(device(), {.shape = {7, 15, 30}, .axes = {1, 2}},
                         {"radices=15x15 lines=8 threads=64 blocks=2"});
}

// Both passes have odd lengths, so neither has a line or an index in the very middle.
DEVICE_TEST(KernelKind, OddMirrorLines, fewer_gpus()) {
  check_real_kinds<Real>(
      device(), {.shape = {12, 2 * 75 * 63}},
      {"radices=15x5 lines=16 threads=96 blocks=2", "radices=7x9 lines=16 threads=96 blocks=2"},
      ", joined");
}

// The library's own plans: a convolution with chirps, and half a spectrum from a complex transform.
DEVICE_TEST(KernelKind, Bluestein, every_kind(fewer_gpus())) {
  check<Real>({.shape = {9, 2 * 67}});
}

}  // namespace
}  // namespace stagefft::test
