// Frames, OverlapAdd, a Sum before the transform, and indices that wrap round.

#include <cmath>
#include <numbers>
#include <random>

#include "tests/pipelines/pipeline_features.hpp"
#include "tests/support/pipelines/values.hpp"

namespace stagefft::test {
namespace {

using enum Scalar;
using testing::ElementsAre;

constexpr ElementType real32 = real_of(fp32);

DEVICE_TEST(Shifts, MoveAnOddLengthEachTheirOwnWay, everywhere(once())) {
  // These have the transforms 0, 1, 2, 3, 4 and, for an impulse at the middle, all ones.
  Values<float> spectrum(5);
  for (int n = 0; n < 5; ++n) {
    for (int k = 0; k < 5; ++k)
      spectrum[n] += std::polar(0.2F * static_cast<float>(k),
                                0.4F * std::numbers::pi_v<float> * static_cast<float>(n * k % 5));
  }
  EXPECT_THAT(
      results_of<std::int8_t>(device(), {.shape = {5}}, {Fft{}, Shift{}, RealPart{}}, spectrum),
      ElementsAre(3, 4, 0, 1, 2));
  EXPECT_THAT(results_of<std::int8_t>(device(), {.shape = {5}}, {Shift{}, Fft{}, RealPart{}},
                                      Values<float>{0, 0, 9, 0, 0}),
              testing::Each(9));
}

DEVICE_TEST(Crops, WrapRoundToNegativeLags, everywhere(once())) {
  const std::vector<float> pulse{1, 2};
  EXPECT_THAT(results_of<std::int8_t>(device(), {.shape = {8}},
                                      {Pad{{3}}, Correlate{pulse}, Crop{{5}, {-2}}},
                                      std::vector<float>{1, 10, 20}, 5),
              ElementsAre(0, 2, 21, 50, 20));
}

// Such a point is stored somewhere else than it was loaded, while other tiles have yet to load.
DEVICE_TEST(Wrapping, WorksInPlaceOverSeveralPasses, everywhere(once())) {
  for (const std::vector<Step>& steps :
       std::vector<std::vector<Step>>{{Shift{}, Fft{}}, {Pad{{40, 60}, {3, 2}}, Fft{}}}) {
    const Sizes strides{45L * 63, 63, 1};
    EXPECT_TRUE(matches_unfused(device(), {.problem = {{2, 45, 63}, {1, 2}, strides, strides},
                                           .steps = steps,
                                           .placement = Placement::in_place,
                                           .options = {.max_pass_stages = 3}}));
  }
}

DEVICE_TEST(SignalFrames, ReflectOrEndInZeros, everywhere(once())) {
  const std::vector<float> signal{1, 2, 3, 4};
  const auto first_samples = [&](Edges edges) {
    return results_of<std::int8_t>(device(), {.shape = {8, 1}},
                                   {Frames{0, 1, 4, -2, edges}, Fft{}, RealPart{}}, signal, 8);
  };
  EXPECT_THAT(first_samples(Edges::reflect), ElementsAre(3, 2, 1, 2, 3, 4, 3, 2));
  EXPECT_THAT(first_samples(Edges::zeros), ElementsAre(0, 0, 1, 2, 3, 4, 0, 0));
}

// An odd length cuts a pair of samples in two. The frames are also the terms of a sum.
DEVICE_TEST(SignalFrames, AreCentredOnRealSignals, everywhere(once())) {
  const step::Multiply window{{real32, {400}}};
  for (const Edges edges : {Edges::reflect, Edges::zeros}) {
    PipelineCase stft{real32,
                      real32,
                      {.shape = {3, 31, 400}, .in_strides = {4900, 0, 1}},
                      {Frames{1, 160, 4801, -200, edges}, window, Fft{}, Power{}}};
    EXPECT_TRUE(matches_unfused(device(), stft));
    if (edges == Edges::zeros) continue;
    EXPECT_TRUE(matches_unfused(device(), placed(stft, Placement::misaligned)));
    stft.steps.insert(stft.steps.end(), {Sum{1}, Log{1e-3}});
    EXPECT_TRUE(matches_unfused(device(), stft));
  }
}

// In 32 bits, the positions of the later frames would lie within the signal.
DEVICE_TEST(SignalFrames, MayLieFarPastTheEnd, everywhere(once())) {
  EXPECT_TRUE(matches_unfused(
      device(), {.problem = {.shape = {3, 16}}, .steps = {Frames{0, 1L << 32, 20}, Fft{}}}));
}

DEVICE_TEST(OverlappingFrames, GiveEverySampleBack, everywhere(once())) {
  const step::Multiply window{{real32, {4096}}};
  const step::Multiply weights{{real32, {5119}}};
  EXPECT_TRUE(matches_unfused(
      device(), {.out = real32,
                 .problem = {.shape = {2, 5, 4096}, .direction = Direction::inverse},
                 .steps = {Fft{}, window, OverlapAdd{1, 1024, 5119, -2048}, weights}}));
}

// The frames of one signal outgrow a chunk, and each has a weight of its own on both sides.
DEVICE_TEST(OverlappingFrames, SpanSeveralChunks, {.cpu = once(), .cuda = once()}) {
  constexpr int frames = 21000;
  const step::Multiply gains{{real32, {2, frames, 1}}};
  const OverlapAdd overlap{1, 150, (150L * frames) + 700, 333};
  EXPECT_TRUE(matches_unfused(
      device(), {.out = real32,
                 .problem = {.shape = {2, frames, 400}, .direction = Direction::inverse},
                 .steps = {gains, Fft{}, gains, overlap, step::Add{{real32, {overlap.length}}}}}));
}

// Each frame has a filter of its own, and the hop is odd.
DEVICE_TEST(OverlappingFrames, KeepTheirFiltersAcrossChunks,
            {.cpu = {{9000, 17000}}, .cuda = {{17000}}}) {
  const std::int64_t length = 255L * number();
  for (const Step& filter : std::vector<Step>{step::Spectrum{{real32, {number(), 513}}},
                                              step::Filter{{real32, {number(), 3}}}}) {
    EXPECT_TRUE(
        matches_unfused(device(), {real32,
                                   real32,
                                   {.shape = {number(), 1024}},
                                   {Frames{0, 255, length}, filter, OverlapAdd{0, 255, length}}}));
  }
}

DEVICE_TEST(OverlappingFrames, MayBeFarApart, everywhere(once())) {
  constexpr std::int64_t hop = 1L << 50;
  EXPECT_TRUE(matches_unfused(device(), {.problem = {.shape = {4, 3, 64}},
                                         .steps = {Fft{}, OverlapAdd{1, hop, 99, 7 - hop}}}));
}

// 2^18 frames would reach each sample, if there were so many.
DEVICE_TEST(OverlappingFrames, TakeTimeAndMemoryForTheFramesThatExist,
            {.cpu = once(), .cuda = once()}) {
  const PipelineCase pipeline{.problem = {.shape = {2, 1 << 18}},
                              .steps = {Fft{}, OverlapAdd{0, 1, 1 << 18}}};
  Trial trial(device(), pipeline);
  const Runnable plan = trial.plan();
  EXPECT_LT(plan.workspace_bytes, 32U << 20);
  EXPECT_TRUE(trial.run(plan));
}

DEVICE_TEST(
    FilterBanks, SumBeforeAndAfterTheTransform,
    every_kind({.cpu = both({0, 6, 15}), .emulated = {.fp32 = {6}}, .cuda = {.fp32 = {10, 16}}})) {
  const Problem blocks{.shape = {21, 4, length()}, .in_strides = {length(), length(), 1}};
  PipelineCase bank = with<Real>({.in = int8, .power = true, .sum = true}, blocks, kind());
  const step::Multiply weights{{element_type<Real>, {4, bank.padded_shape().back()}}};
  bank.steps.insert(bank.steps.begin(), {weights, Sum{1}});
  EXPECT_TRUE(matches_unfused(device(), bank));
}

/// Expects the case to be right, and a GPU's plan for it to have these words in its description.
void check_sharing(const Device& device, const PipelineCase& pipeline, const char* words) {
  const auto factory = [&](const detail::Signature& signature, const Problem& problem,
                           const std::vector<Operation>& operations) {
    const detail::UntypedPlan plan(device, signature, problem, operations, {});
    if (!device.is_cpu()) {
      EXPECT_THAT(plan.describe(), testing::HasSubstr(words));
    }
    return library_factory(device)(signature, problem, operations);
  };
  EXPECT_TRUE(matches_unfused(device, pipeline, factory));
}

Cases seeds() {
  return {.cpu = both(range(0, 11)),
          .emulated = {.fp32 = range(0, 9), .fp64 = {10, 11}},
          .cuda = {.fp32 = range(0, 31), .fp64 = range(32, 39)}};
}

// The number is a seed.
DEVICE_TEST(FilterBanks, SlideAlongAnyCountOfFrames, seeds()) {
  std::mt19937 random(static_cast<unsigned>(number()));
  const auto draw = [&](const Sizes& among) { return among[random() % among.size()]; };
  const std::int64_t channels = draw({6, 64, 100, 256, 405, 1024});
  const std::int64_t taps = draw({2, 3, 4, 9});
  const std::int64_t frames = draw({16, 17, 45, 131});
  const std::int64_t streams = draw({1, 2});  // interleaved
  const bool complex = draw({0, 1}) == 1;
  const Scalar wide = element_type<Real>.scalar;
  const std::int64_t block = streams * channels;
  PipelineCase bank{
      {wide == fp32 && draw({0, 1}) == 1 ? int8 : wide, complex},
      complex_of(wide),
      {.shape = {3, frames, taps, channels, streams},
       .axes = {3},
       .in_strides = {(frames + taps - 1) * block, block, block, streams, 1},
       .direction = complex && draw({0, 1}) == 1 ? Direction::inverse : Direction::forward},
      {step::Multiply{{real_of(wide), {taps, channels, 1}}}, Sum{2}, Fft{}}};
  // Adding an array shows whether frames past the end count.
  if (const std::int64_t summed = draw({-1, 0, 1, 1}); summed >= 0) {
    bank.out = real_of(wide);
    bank.steps.insert(bank.steps.end(), {Power{}, step::Add{{bank.out, {frames, 1, 1, 1}}},
                                         Sum{static_cast<int>(summed)}});
  }
  check_sharing(device(), bank, streams * sizeof(Real) <= 8 ? "sliding sum" : "sum as it loads");
}

// The number is a seed. The output may begin and end within the frames or beyond them.
DEVICE_TEST(OverlappingFrames, AreAddedInOneTripAtAnyHop, seeds()) {
  std::mt19937 random(static_cast<unsigned>(number()));
  const auto draw = [&](const Sizes& among) { return among[random() % among.size()]; };
  const std::int64_t points = draw({8, 64, 75, 400, 512});
  const std::int64_t hop = draw({(points / 16) + 1, points / 4, (points / 2) + 1, points});
  const std::int64_t frames = draw({16, 37, 300});
  const std::int64_t length = (frames * hop) + draw({-hop, 1, points, 2 * points});
  const Scalar wide = element_type<Real>.scalar;
  const ElementType out{wide, draw({0, 0, 1}) == 1};
  const step::Add offsets{{out, {2, frames, 1}}};
  PipelineCase inverse{complex_of(wide),
                       out,
                       {.shape = {2, frames, points}, .direction = Direction::inverse},
                       {Fft{}, step::Multiply{{real_of(wide), {points}}}, offsets,
                        OverlapAdd{1, hop, length, draw({0, -points / 2, -3 * hop, points + 3})},
                        step::Multiply{{real_of(wide), {2, 1, length}}}}};
  inverse.replaces_arrays = draw({0, 1}) == 1;
  if (!device().is_cpu()) inverse.steps.emplace_back(step::Function{});
  check_sharing(device(), inverse, "overlap-add as it stores");
}

// Other passes down such columns would rotate them, to start each tile on a cache line.
DEVICE_TEST(SharedFrames, MayBeTheFastestAxisOfASpectrum, everywhere(once())) {
  check_sharing(device(),
                {.out = real32,
                 .problem = {.shape = {2, 64, 64},
                             .in_strides = {(33 * 64) + 3, 1, 64},
                             .direction = Direction::inverse},
                 .steps = {Fft{}, OverlapAdd{1, 16, 63L * 16, -32}}},
                "overlap-add as it stores");
  check_sharing(device(),
                {.in = real32,
                 .problem = {.shape = {2, 128, 4, 1024},
                             .in_strides = {131L * 1024, 1024, 1024, 1},
                             .out_strides = {(513 * 128) + 3, 1, 1, 128}},
                 .steps = {Sum{2}, Fft{}}},
                "sliding sum");
}

DEVICE_TEST(FilterBanks, SumSeveralChunksOfFrames, {.cuda = once()}) {
  check_sharing(device(),
                {.in = complex_of(int8),
                 .out = real32,
                 .problem = {.shape = {4500, 16, 2, 256}, .in_strides = {256, 256, 256, 1}},
                 .steps = {Sum{2}, Fft{}, Power{}, Sum{1}},
                 .compared_every = 97},
                "sliding sum");
}

// Each line of a tile has a partial sum of its own, and the output alone takes 64 MiB.
DEVICE_TEST(FilterBanks, KeepTheirPartialSumsWithinAChunk, {.emulated = once(), .cuda = once()}) {
  const Pipeline<stagefft::Complex<std::int8_t>, float> bank(
      device(), {.shape = {1 << 14, 16, 8, 1024}, .in_strides = {16L * 1024, 1024, 1024, 1}},
      {Sum{2}, Fft{}, Power{}, Sum{1}});
  EXPECT_THAT(bank.describe(), testing::HasSubstr("sliding sum"));
  EXPECT_LE(bank.workspace_bytes(), 64U << 20);
}

TEST(PipelineDescription, ShowsEachOperationAndHowItsArrayLinesUp) {
  const std::vector<float> window(400);
  const Pipeline<float> stft(
      Device::cpu(), {.shape = {3, 31, 400}},
      {Frames{1, 160, 4800, -200}, Multiply{window}, Fft{}, Power{}, Sum{1}});
  EXPECT_THAT(
      stft.describe(),
      testing::HasSubstr("  operations[0] (Frames): from {3, 1, 4800} to {3, 31, 400}\n"
                         "  operations[1] (Multiply): real fp32 {1, 1, 400} against {3, 31, 400}\n"
                         "  operations[2] (Fft): {3, 31, 400} along {2}\n"
                         "  operations[3] (Power)\n"
                         "  operations[4] (Sum): to {3, 1, 201}\n"));
}

}  // namespace
}  // namespace stagefft::test
