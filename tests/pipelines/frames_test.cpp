// Frames, OverlapAdd, a Sum before the transform, and indices that wrap round.

#include <cmath>
#include <numbers>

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
