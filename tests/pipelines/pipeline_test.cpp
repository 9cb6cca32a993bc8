// What a Pipeline computes, against the unfused steps.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "tests/emulator/device.hpp"
#include "tests/pipelines/pipeline_features.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

using enum Scalar;

// Single features

constexpr std::array<Features, 15> single_features{{{.in = int8},
                                                    {.in = int16},
                                                    {.in = fp16, .out = fp16},
                                                    {.in = bf16, .out = bf16},
                                                    {.window = true},
                                                    {.modulate = true},
                                                    {.pad = true},
                                                    {.shift = true},
                                                    {.crop = true},
                                                    {.weigh = true},
                                                    {.power = true},
                                                    {.sum = true},
                                                    {.power = true, .sum = true},
                                                    {.load_function = true},
                                                    {.store_function = true}}};

DEVICE_TEST(PipelineFeatures, WorkOneAtATime,
            every_kind({.cpu = {.fp32 = {0, 1, 2, 3, 7, 10, 15}, .fp64 = {1, 9}},
                        .cuda = {.fp32 = {9}}}),
            images({.cpu = {.fp32 = {1, 5}}})) {
  for (const Features& features : single_features) {
    if (target() == Target::cpu && (features.load_function || features.store_function)) continue;
    EXPECT_TRUE(matches_unfused(device(), with<Real>(features, batch(5), kind())));
  }
}

// The row is followed by NaN up to its padded length, and the output by NaN that must stay.
DEVICE_TEST(PipelineFeatures, PadAndCropAtEveryKindOfLength,
            every_kind({.cpu = both({3, 12}), .emulated = {.fp32 = {5}}, .cuda = {.fp32 = {5}}})) {
  const std::int64_t given = reference::Layout::input(batch(3), kind()).shape()[1];
  const std::int64_t made = reference::Layout::output(batch(3), kind()).shape()[1];
  PipelineCase pipeline = with<Real>({}, batch(3), kind());
  pipeline.problem.in_strides = pipeline.problem.out_strides = {length() + 2, 1};
  for (const std::int64_t valid : {1L, 2L, given / 2, (given / 2) + 1, given - 1, given}) {
    for (const Crop& crop : {Crop{{1}}, Crop{{1}, {made - 1}}, Crop{{made - 1}, {1}},
                             Crop{{made / 2}}, Crop{{2}, {2}}, Crop{{3}, {2}}, Crop{{made}}}) {
      pipeline.steps = {Pad{{valid}}, Fft{}, crop};
      EXPECT_TRUE(matches_unfused(device(), pipeline));
    }
  }
}

DEVICE_TEST(PipelineFeatures, AComplexOperandMakesRealDataComplex,
            {.cpu = {.fp32 = {0, 6, 15}}, .cuda = {.fp32 = {6}}}) {
  const Array array{complex_of(fp32), {length()}};
  for (const std::vector<Step>& steps : std::vector<std::vector<Step>>{
           {step::Multiply{array, true}, Fft{}},
           {step::Filter{array}},
           {step::Filter{{real_of(fp32), {length()}}}, step::Multiply{array}},
           {step::Multiply{array}, Fft{}, Power{}, step::Multiply{array}}}) {
    EXPECT_TRUE(
        matches_unfused(device(), {.in = real_of(int16), .problem = batch(3), .steps = steps}));
  }
}

// The output cannot hold the data between the axes, so this runs in chunks, of two shapes. Those of
// the second half start an odd number of elements into the window.
DEVICE_TEST(PipelineFeatures, OperandsMoveWithTheChunksOfALargePrime,
            {.cpu = once(), .cuda = once()}) {
  constexpr int count = 4100;
  std::vector<Step> steps = {
      step::Multiply{{real_of(fp32), {2, count, 1, 6}, {(6 * count) + 1, 6, 0, 1}}},
      Pad{{67, 6}},
      Fft{},
      Crop{{2, 3}, {5, 1}},
      Power{},
      step::Multiply{{real_of(fp32), {2, count, 2, 3}}}};
  if (target() != Target::cpu) steps.emplace_back(step::Function{});
  EXPECT_TRUE(matches_unfused(device(), {.in = real_of(fp32),
                                         .out = real_of(fp32),
                                         .problem = {.shape = {2, count, 67, 62}, .axes = {2, 3}},
                                         .steps = steps,
                                         .compared_every = 101}));
}

// On a GPU this length runs as two factors, which weigh the input's and the output's indices apart.
DEVICE_TEST(PipelineFeatures, OperandsFollowTheFactorsOfALongRow,
            {.emulated = once(), .cuda = once()}) {
  constexpr int length = 67 * 8192;
  const step::Multiply multiply{{complex_of(fp32), {2, length}}};
  EXPECT_TRUE(matches_unfused(
      device(), {.in = complex_of(int16),
                 .problem = {.shape = {2, length}, .out_strides = {length, -1}},
                 .steps = {multiply, step::Function{}, Fft{}, multiply, step::Function{}}}));
}

DEVICE_TEST(PipelineFeatures, TheLongestListWorks, {.cpu = once(), .cuda = once()}) {
  const step::Multiply multiply{{complex_of(fp32), {5, 64}}};
  std::vector<Step> steps(max_operations, multiply);
  if (target() != Target::cpu) std::fill_n(steps.begin() + 2, 12, step::Function{true});
  steps[7] = Fft{};
  EXPECT_TRUE(matches_unfused(device(), {.problem = {.shape = {5, 64}}, .steps = steps}));
}

// A sum of 2^18 such values is beyond fp16, so no pass may store one.
DEVICE_TEST(PipelineFeatures, HalfPrecisionDoesNotOverflowBetweenPasses,
            {.cpu = {.fp32 = {18}}, .emulated = {.fp32 = {18}}, .cuda = {.fp32 = {18}}},
            of_kind(Kind::real_to_complex, {.cpu = {.fp32 = {18}}, .cuda = {.fp32 = {18}}}),
            images({.cpu = {.fp32 = {9}}, .cuda = {.fp32 = {9}}})) {
  PipelineCase pipeline = with<Real>({.in = fp16, .out = fp16}, batch(2), kind());
  pipeline.problem.scale = 1.0 / static_cast<double>(points());
  for (const double value : {0.5, 60000.0}) {
    pipeline.input = [value](std::int64_t) { return value; };
    Trial trial(device(), pipeline);
    EXPECT_TRUE(trial.run(trial.plan()));
    EXPECT_EQ(trial.output().snapshot().at(pipeline.out, 0), std::complex(value));
  }
}

// Plan kinds. On an H100 a row of complex fp32 takes one block up to 2^14 points, a cluster up to
// 2^16, two passes up to 2^24, and then three. Real rows are twice as long.

DEVICE_TEST(PipelineKinds, Reshape,
            every_kind({.cpu = {.fp32 = range(0, 18), .fp64 = {0, 4, 16}},
                        .emulated = {.fp32 = {8}}}),
            {.cuda = {.fp32 = {0, 3, 14, 15, 17, 24, 25}, .fp64 = {13, 17}}},
            real_only({.cuda = {.fp32 = {0, 1, 4, 15, 16, 18, 25, 26}, .fp64 = {14}}}),
            images({.cpu = both({0, 2, 5, 8}), .cuda = {.fp32 = {5, 9}}}),
            volumes({.cpu = both({1, 4}), .cuda = {.fp32 = {6}}})) {
  const Problem problem = number() > 20 ? batch(1) : uneven_batch();
  EXPECT_TRUE(matches_unfused(device(), with<Real>(reshaping(target()), problem, kind())));
}

DEVICE_TEST(PipelineKinds, Integrate,
            every_kind({.cpu = {.fp32 = range(0, 18), .fp64 = {0, 4, 16}}}),
            {.emulated = {.fp32 = {8}}, .cuda = {.fp32 = {0, 14, 15, 17}, .fp64 = {13}}},
            of_kind(Kind::real_to_complex, {.emulated = {.fp32 = {8}}}),
            real_only({.cuda = {.fp32 = {1, 15, 16, 18}}}),
            images({.cpu = both({0, 2, 5, 8}), .cuda = {.fp32 = {9}}})) {
  EXPECT_TRUE(matches_unfused(device(), with<Real>(integrating(target()), uneven_batch(), kind())));
}

DEVICE_TEST(PipelineKinds, BatchesBeyondTheCache, {.cuda = {.fp32 = {15, 16, 17}}},
            real_only({.cuda = {.fp32 = {16, 17, 18}}})) {
  const Problem problem = beyond_the_cache(length());
  EXPECT_TRUE(matches_unfused(device(), sampled(with<Real>(reshaping(target()), problem, kind()))));
  if (kind() == Kind::complex_to_real) return;
  EXPECT_TRUE(matches_unfused(device(), with<Real>(integrating(target()), problem, kind())));
}

DEVICE_TEST(PipelineKinds, ThreePassesIntegrate, every_kind({.cuda = {.fp32 = {12}}})) {
  PipelineCase pipeline = with<Real>(integrating(target()), batch(7), kind());
  pipeline.options.max_pass_stages = 4;
  EXPECT_TRUE(matches_unfused(device(), pipeline));
}

DEVICE_TEST(PipelineKinds, PassesJoinOnASmallGpu, every_kind({.emulated = {.fp32 = {12}}})) {
  const Device small = emulator::device({.limits = toy});
  EXPECT_TRUE(matches_unfused(small, with<Real>(reshaping(target()), batch(37), kind())));
  if (kind() != Kind::complex) return;
  EXPECT_TRUE(matches_unfused(small, with<Real>(integrating(target()), batch(37), kind())));
}

DEVICE_TEST(PipelineKinds, Columns,
            every_kind({.cpu = both({1, 6, 13}), .cuda = {.fp32 = {6, 13}}})) {
  const Problem columns{.shape = {2, length(), 19}, .axes = {1}, .scale = 0.75};
  EXPECT_TRUE(matches_unfused(device(), with<Real>(reshaping(target()), columns, kind())));
}

DEVICE_TEST(PipelineKinds, InPlace, {.cpu = both({0, 8, 17}), .cuda = {.fp32 = {8, 17}}}) {
  const Features features{
      .in = fp16, .window = true, .pad = true, .shift = true, .crop = true, .out = fp16};
  PipelineCase pipeline = with<Real>(features, uneven_batch(), kind());
  pipeline.problem.in_strides = pipeline.problem.out_strides = {length(), 1};
  EXPECT_TRUE(matches_unfused(device(), placed(pipeline, Placement::in_place)));
}

DEVICE_TEST(PipelineKinds, RealDataMayBeMisalignedOrInPlace,
            real_only({.cpu = both({1, 8, 17}), .cuda = {.fp32 = {8, 17}}})) {
  const Features features{.in = bf16, .window = true, .weigh = true, .out = bf16};
  for (const Placement placement : {Placement::misaligned, Placement::in_place}) {
    const Problem problem = arranged(uneven_batch(), kind(), placement);
    EXPECT_TRUE(
        matches_unfused(device(), placed(with<Real>(features, problem, kind()), placement)));
  }
}

// Sums

// Many short sums fill a GPU by themselves, and a few long ones are cut into partial sums.
DEVICE_TEST(PipelineSums, TakeAnyCountOfTermsAndResults,
            {.cpu = both({0, 6}), .emulated = {.fp32 = {6}}, .cuda = {.fp32 = {6}, .fp64 = {6}}}) {
  const std::int64_t many = target() == Target::cuda ? 65537 : 2051;
  for (const auto& [terms, results] :
       {std::pair(1L, 3L), {2L, 1L}, {3L, many}, {67L, 5L}, {many, 1L}, {many, 3L}}) {
    PipelineCase pipeline =
        with<Real>({.power = true}, {.shape = {results, terms, length()}}, kind());
    pipeline.steps.emplace_back(Sum{1});
    EXPECT_TRUE(matches_unfused(device(), pipeline));
  }
}

DEVICE_TEST(PipelineSums, RunAlongAnyBatchAxis, {.cpu = both({5, 13}), .cuda = {.fp32 = {5}}}) {
  for (const int axis : {0, 1, 3}) {
    PipelineCase pipeline =
        with<Real>({.modulate = true}, {.shape = {3, 5, length(), 6}, .axes = {2}}, kind());
    pipeline.steps.emplace_back(Sum{axis});
    EXPECT_TRUE(matches_unfused(device(), pipeline));
  }
}

// Nine terms of 8 MiB are three chunks. The output is narrow, so it cannot carry the running sum.
DEVICE_TEST(PipelineSums, SpanSeveralChunks, {.cpu = {.fp32 = {18}}, .cuda = {.fp32 = {20}}}) {
  const Features features{.in = int8, .power = true, .sum = true, .out = bf16};
  EXPECT_TRUE(matches_unfused(device(), with<Real>(features, {.shape = {9, 2, length()}}, kind())));
}

// Workloads, with their whole batch on a GPU

DEVICE_TEST(PipelineWorkloads, Convolution,
            {.cpu = {.fp32 = {6, 12, 13}}, .cuda = {.fp32 = {6, 12, 13, 15, 18, 22}}}) {
  const std::int64_t rows = target() == Target::cuda ? (1 << 27) / length() : 5;
  EXPECT_TRUE(
      matches_unfused(device(), sampled({.problem = batch(rows),
                                         .steps = {step::Filter{{complex_of(fp32), {length()}}}},
                                         .placement = Placement::in_place})));
}

DEVICE_TEST(PipelineWorkloads, Spectrometer, everywhere(once())) {
  const std::int64_t sums = target() == Target::cuda ? 85 : 1;
  const std::int64_t spectra = target() == Target::emulated ? 96 : 3072;
  EXPECT_TRUE(
      matches_unfused(device(), {.in = complex_of(int8),
                                 .out = real_of(fp32),
                                 .problem = {.shape = {sums, spectra, 1024, 2}, .axes = {2}},
                                 .steps = {Fft{}, Power{}, Sum{1}},
                                 .compared_every = sums > 1 ? 13 : 1}));
}

DEVICE_TEST(PipelineWorkloads, Spectrogram, everywhere(once())) {
  const std::int64_t clips = target() == Target::cuda ? 4096 : 2;
  const Contents hann = [](std::int64_t index) {
    return std::pow(std::sin(std::numbers::pi * static_cast<double>(index) / 1024), 2);
  };
  EXPECT_TRUE(matches_unfused(
      device(),
      sampled({.in = real_of(fp32),
               .out = real_of(fp32),
               .problem = {.shape = {clips, 90, 1024}, .in_strides = {24000, 256, 1}},
               .steps = {step::Multiply{{real_of(fp32), {1024}, {}, hann}}, Fft{}, Power{}}})));
}

DEVICE_TEST(PipelineWorkloads, Radar, everywhere(once())) {
  const std::int64_t rows = target() == Target::cuda ? 2048 : 3;
  const step::Filter pulse{{complex_of(fp32), {1000}}, true};
  EXPECT_TRUE(matches_unfused(device(), sampled({.problem = {.shape = {rows, 16384}},
                                                 .steps = {Pad{{9000}}, pulse, Crop{{8001}}}})));
}

DEVICE_TEST(PipelineWorkloads, CausalConvolution, everywhere(once())) {
  const Sizes shape = target() == Target::cuda ? Sizes{8, 768, 8192} : Sizes{2, 3, 8192};
  const step::Filter filters{{real_of(fp32), {shape[1], 4096}}};
  EXPECT_TRUE(matches_unfused(device(), sampled({.in = real_of(bf16),
                                                 .out = real_of(bf16),
                                                 .problem = {.shape = shape},
                                                 .steps = {Pad{{4096}}, filters, Crop{{4096}}}})));
}

DEVICE_TEST(PipelineWorkloads, HalfPrecision,
            {.cpu = {.fp32 = {4, 14}}, .cuda = {.fp32 = {4, 10, 14, 15, 16, 17, 20, 24}}}) {
  const Problem problem = target() == Target::cuda ? beyond_the_cache(length()) : batch(3);
  EXPECT_TRUE(
      matches_unfused(device(), sampled(with<Real>({.in = fp16, .out = fp16}, problem, kind()))));
}

// Random combinations

/// The CPU tries a hundred cases for each number.
template <class Real>
void check_random_pipelines(const Device& device, Target target, int number, bool any_lengths) {
  const int count = target == Target::cpu ? 100 : 1;
  PipelineLimits limits{.fp64 = std::same_as<Real, double>, .functions = target != Target::cpu};
  if (target == Target::cuda) limits.problem = {18, 3, 3, 1 << 20};
  limits.problem.any_lengths = any_lengths;
  for (int seed = number * count; seed < (number + 1) * count; ++seed) {
    EXPECT_TRUE(matches_unfused(device, random_pipeline(static_cast<std::uint64_t>(seed), limits)));
  }
}

DEVICE_TEST(PipelineCombinations, AtRandom,
            {.cpu = {.fp32 = range(0, 19), .fp64 = range(20, 23)},
             .emulated = {.fp32 = range(0, 3), .fp64 = {20}},
             .cuda = {.fp32 = range(0, 39), .fp64 = range(40, 45)}}) {
  check_random_pipelines<Real>(device(), target(), number(), false);
}

DEVICE_TEST(PipelineCombinations, AtRandomLengths,
            {.cpu = {.fp32 = range(100, 114), .fp64 = range(120, 123)},
             .emulated = {.fp32 = range(100, 105), .fp64 = {120}},
             .cuda = {.fp32 = range(100, 139), .fp64 = range(140, 147)}}) {
  check_random_pipelines<Real>(device(), target(), number(), true);
}

}  // namespace
}  // namespace stagefft::test
