// One small case of each kind of fused kernel, to run under compute-sanitizer and ncu too.

#include "fft/spectra.hpp"
#include "tests/emulator/device.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/pipelines/pipeline_check.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

constexpr ElementType complex32 = complex_of(Scalar::fp32);
constexpr ElementType real32 = real_of(Scalar::fp32);

Runnable runnable(const std::shared_ptr<const Executor>& executor) {
  return {[executor](const void* in, void* out, const ExecuteOptions& options,
                     const void* parameters) { executor->execute({in, out, options, parameters}); },
          executor->workspace_bytes()};
}

/// Expects a recipe to be right when it is scheduled for a GPU with little L2, so that small data
/// joins passes and reuses the buffers of a ring. Returns the launches.
std::vector<plans::Launch> check_recipe(const Device& device, const PipelineCase& pipeline,
                                        const char* recipe, int multiprocessors = 2) {
  plans::DeviceLimits limits = runtime_of(device).limits();
  limits.multiprocessors = multiprocessors;
  limits.l2_bytes = 16 << 10;
  plans::Schedule schedule;
  const auto factory = [&](const detail::Signature& signature, const Problem& problem,
                           const std::vector<Operation>& operations) {
    const plans::Transform transform = plans::validate(problem, signature, operations);
    schedule = schedule_for(plans::make_gpu_problem(transform), recipe, limits);
    return runnable(with_spectra(device.backend(), transform, plans::filter_copies(schedule),
                                 runtime_of(device).load({schedule})));
  };
  EXPECT_TRUE(matches_unfused(device, pipeline, factory));
  return schedule.out_of_place.at(0).launches;
}

Cases gpus_in_fp32() { return {.emulated = once(), .cuda = once()}; }

PipelineCase convolution(ElementType type, const Sizes& shape, const Sizes& taps) {
  return {type, type, {.shape = shape}, {step::Filter{{type, taps}}}};
}

constexpr const char* joined =
    "stages=5 lines=16 points=8 blocks=4, stages=6 lines=8 points=8 blocks=4, joined";

DEVICE_TEST(KernelKind, ShortConvolution, gpus_in_fp32()) {
  check_recipe(device(), convolution(complex32, {300, 8}, {300, 5}),
               "stages=3 lines=64 points=8 blocks=8 whole");
}

DEVICE_TEST(KernelKind, RealConvolution, gpus_in_fp32()) {
  PipelineCase pipeline = convolution(real_of(Scalar::bf16), {2, 3, 4096}, {3, 2048});
  pipeline.steps = {Pad{{2048}}, pipeline.steps.front(), Crop{{2048}}};
  check_recipe(device(), pipeline, "stages=11 lines=1 points=16 blocks=4 prefetch");
}

DEVICE_TEST(KernelKind, ThreeJoinedPasses, gpus_in_fp32()) {
  const plans::Launch launch =
      check_recipe(device(), convolution(complex32, {23, 2048}, {2048}), joined).at(0);
  EXPECT_EQ(launch.passes.size(), 3);
  EXPECT_FALSE(launch.join.value_or(plans::Join{.has_ring = true}).has_ring);
}

DEVICE_TEST(KernelKind, ThreeJoinedPassesWithMirrorLinesInARing, gpus_in_fp32()) {
  PipelineCase pipeline = convolution(real32, {23, 4096}, {23, 1000});
  pipeline.steps = {Pad{{3001}}, pipeline.steps.front(), Crop{{2000}, {999}}};
  const plans::Join join =
      check_recipe(device(), pipeline, joined).at(0).join.value_or(plans::Join{});
  EXPECT_TRUE(join.has_ring);
  EXPECT_LT(join.buffers, join.groups);
}

DEVICE_TEST(KernelKind, SumInTwoRounds, gpus_in_fp32()) {
  const PipelineCase pipeline{real_of(Scalar::int16),
                              real_of(Scalar::fp16),
                              {.shape = {1009, 512}, .in_strides = {128, 1}, .scale = 1e-6},
                              {step::Multiply{{real32, {512}}}, Fft{}, Power{}, Sum{0}}};
  EXPECT_EQ(
      check_recipe(device(), pipeline, "stages=8 lines=4 points=16 blocks=4 prefetch", 30).size(),
      3);
}

DEVICE_TEST(KernelKind, SumOfConvolutionsWithAFilterForEachTerm, gpus_in_fp32()) {
  PipelineCase pipeline = convolution(complex32, {2, 35, 256}, {35, 9});
  pipeline.steps.emplace_back(Sum{1});
  check_recipe(device(), pipeline, "stages=8 lines=4 points=16 blocks=4");
}

// Each of these has several trades, which share one count of bytes.
DEVICE_TEST(KernelKind, FusedWorkOnACluster, gpus_in_fp32()) {
  if (runtime_of(device()).limits().blocks_per_cluster < 4) GTEST_SKIP() << "no clusters";
  check_recipe(device(), convolution(complex32, {3, 8192}, {3, 100}),
               "radices=16x8x8x8 lines=1 threads=128 blocks=2 cluster=4 trade=2");
  PipelineCase summed = convolution(real32, {2, 5, 4320}, {100});
  summed.steps.emplace_back(Sum{1});
  check_recipe(device(), summed, "radices=12x12x15 lines=1 threads=64 blocks=2 cluster=3");
  check_recipe(device(),
               {complex_of(Scalar::int8), real32, {.shape = {19, 4096}}, {Fft{}, Power{}, Sum{0}}},
               "radices=16x16x16 lines=1 threads=64 blocks=2 cluster=4");
}

DEVICE_TEST(KernelKind, Cosines, gpus_in_fp32()) {
  for (const Step& step : std::vector<Step>{Dct{2}, Dct{3}, Dst{4}})
    EXPECT_TRUE(matches_unfused(device(), {real32, real32, {.shape = {19, 120}}, {step}}));
}

DEVICE_TEST(KernelKind, FramesAndTheirOverlap, gpus_in_fp32()) {
  const Frames frames{0, 25, 701, -50, Edges::reflect};
  const step::Spectrum filter{{real32, {51}}};
  EXPECT_TRUE(matches_unfused(
      device(),
      {real32, real32, {.shape = {29, 100}}, {frames, filter, OverlapAdd{0, 25, 701, -50}}}));
}

// Each run has several tiles, whose carries pass through both places.
DEVICE_TEST(KernelKind, OverlapAddOnChip, gpus_in_fp32()) {
  const PipelineCase pipeline{complex32,
                              real32,
                              {.shape = {3, 150, 200}, .direction = Direction::inverse},
                              {Fft{}, OverlapAdd{1, 35, 5300, -100}}};
  const plans::Launch launch =
      check_recipe(device(), pipeline, "radices=10x10 lines=4 threads=64 blocks=4").at(0);
  EXPECT_GT(launch.passes.at(0).addressing.terms.value_or(plans::Axis{}).size, 2);
}

DEVICE_TEST(KernelKind, SumBeforeTheTransform, gpus_in_fp32()) {
  for (const std::int64_t frames : {5, 21}) {  // only the second are enough to slide along
    EXPECT_TRUE(
        matches_unfused(device(), {complex_of(Scalar::int8),
                                   complex32,
                                   {.shape = {frames, 4, 64}, .in_strides = {64, 64, 1}},
                                   {step::Multiply{{real32, {4, 64}}}, Sum{1}, Fft{}, Shift{}}}));
  }
}

DEVICE_TEST(KernelKind, SlidingSumOnACluster, gpus_in_fp32()) {
  if (runtime_of(device()).limits().blocks_per_cluster < 4) GTEST_SKIP() << "no clusters";
  const auto spectrometer = [](ElementType in, std::int64_t channels) {
    return PipelineCase{in,
                        real32,
                        {.shape = {21, 3, channels}, .in_strides = {channels, channels, 1}},
                        {step::Multiply{{real32, {3, channels}}}, Sum{1}, Fft{}, Power{}, Sum{0}}};
  };
  check_recipe(device(), spectrometer(complex_of(Scalar::int8), 1024),
               "radices=16x8x8 lines=4 threads=64 blocks=2 cluster=4 prefetch");
  check_recipe(device(), spectrometer(real_of(Scalar::int8), 4320),
               "radices=12x12x15 lines=2 threads=128 blocks=2 cluster=3 trade=2");
}

// The number is a seed.
DEVICE_TEST(Convolutions, OnARandomClusterAreRight,
            {.emulated = {range(0, 7)}, .cuda = {range(0, 23)}}) {
  const plans::DeviceLimits& limits = runtime_of(device()).limits();
  if (limits.blocks_per_cluster == 1) GTEST_SKIP() << "no clusters";
  std::mt19937 random(static_cast<unsigned>(number()));
  const ElementType type = number() % 2 == 0 ? complex32 : real32;
  const auto [problem, tiling] = random_cluster(
      random,
      [&](const Problem& drawn) {
        static constexpr float tap = 1;
        const Operand taps(&tap, Sizes(drawn.shape.size(), 1));
        return plans::make_gpu_problem(plans::validate(drawn, {type, type}, {Convolve{taps}}));
      },
      limits);
  const std::string recipe = plans::to_text(plans::Recipe{{tiling}});
  SCOPED_TRACE(recipe);
  check_recipe(device(), {type, type, problem, {step::Filter{{type, problem.shape}}}},
               recipe.c_str());
}

TEST(LargeClusters, GiveWayToPortableOnesInPipelinesToo) {
  const Device device = emulator::device({.stream_cluster_blocks = 8});
  const auto factory = [&](const detail::Signature& signature, const Problem& problem,
                           const std::vector<Operation>& operations) {
    const plans::GpuProblem on_gpu =
        plans::make_gpu_problem(plans::validate(problem, signature, operations));
    const plans::Schedule large = schedule_for(
        on_gpu, "radices=4x16x16x16 lines=1 threads=64 blocks=3 cluster=16 trade=2", h100);
    return runnable(with_spectra(
        device.backend(), large.transform(), plans::filter_copies(large),
        runtime_of(device).load(
            {large,
             plans::make_schedule(on_gpu, plans::with_portable_clusters(large.recipe), h100)})));
  };
  PipelineCase pipeline = convolution(real32, {2, 3, 1 << 15}, {100});
  pipeline.steps.emplace_back(Sum{1});
  EXPECT_TRUE(matches_unfused(device, pipeline, factory));
}

// Kernels compile in parallel only within one call.
TEST(Planning, LoadsAllItsKernelsFirstAndNoOthers) {
  const auto expect_one_round = [](const Problem& problem,
                                   const std::vector<Operation>& operations) {
    std::vector<std::set<std::string>> loads;
    const Pipeline<float> plan(emulator::device({.loads = &loads}), problem, operations);
    ASSERT_GT(loads.size(), 2U) << plan.describe();
    std::set<std::string> later;
    for (std::set<std::string>& keys : std::span(loads).subspan(1)) later.merge(keys);
    EXPECT_TRUE(later == loads.front()) << plan.describe();
  };
  const auto taps = [](const Sizes& shape) {
    return Convolve{Operand::placeholder(real32, shape)};
  };
  expect_one_round({.shape = {8, 400}}, {taps({1, 9})});
  expect_one_round({.shape = {4, 1 << 20}}, {taps({1, 1 << 19})});
  expect_one_round({.shape = {3, 1080, 1920}, .axes = {1, 2}}, {taps({3, 5, 5})});
  expect_one_round({.shape = {5, 96, 100}, .axes = {1, 2}}, {Dct{2}});
}

TEST(ThreeJoinedPasses, FinishInAnyOrderHoweverFewBlocksRun) {
  for (const unsigned resident : {1U, 40U}) {
    const Device device = emulator::device({.resident_clusters = resident});
    for (const std::int64_t rows : {2, 3, 23}) {
      PipelineCase pipeline = convolution(complex32, {rows, 2048}, {2048});
      EXPECT_TRUE(check_recipe(device, pipeline, joined).at(0).join);
      pipeline.placement = Placement::in_place;
      check_recipe(device, pipeline, joined);
    }
  }
}

TEST(FusedKernels, ConvolveWithoutBankConflicts) {
  emulator::Traffic traffic;
  const Device device = emulator::device({.traffic = &traffic});
  check_recipe(device, convolution(complex32, {23, 2048}, {2048}), joined);
  EXPECT_EQ(traffic.sector_bytes, traffic.requested_bytes);
  for (const std::int64_t length : {256, 8192}) {
    EXPECT_TRUE(matches_unfused(device, convolution(real32, {64, length}, {length})));
  }
  EXPECT_GT(traffic.shared_requests, 0);
  EXPECT_EQ(traffic.bank_conflicts, 0);
}

}  // namespace
}  // namespace stagefft::test
