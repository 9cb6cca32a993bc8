// Filter, long signals with short taps, and arrays that are given at execution.

#include <cmath>
#include <span>

#include "tests/pipelines/pipeline_features.hpp"
#include "tests/support/pipelines/values.hpp"

namespace stagefft::test {
namespace {

constexpr ElementType one_float = real_of(Scalar::fp32);
constexpr ElementType two_floats = complex_of(Scalar::fp32);

// i·k is not real at the Nyquist frequency, where a real filter would be.
DEVICE_TEST(Filters, DifferentiateRealData, everywhere(once())) {
  const Buffer<Complex> slopes(device(), Values<Real>{0, {0, 1}, {0, 2}});
  EXPECT_THAT(results_of<Real>(device(), {.shape = {4}}, {Filter{slopes}},
                               std::vector<Real>{9, -2, -5, -2}),
              testing::Pointwise(testing::FloatNear(1e-6F), {0, -7, 0, 7}));
}

// The random spectra have no symmetry. Under the cap, passes cut the axes.
DEVICE_TEST(Filters, TakeSpectraInTheirOwnOrder, everywhere(once())) {
  for (const ElementType type : {two_floats, one_float}) {
    for (const int cap : {max_stages, 4}) {
      const step::Spectrum filter{{two_floats, {3, 12, type.complex ? 64 : 33}}};
      EXPECT_TRUE(matches_unfused(device(), {.in = type,
                                             .out = type,
                                             .problem = {.shape = {2, 3, 12, 64}, .axes = {2, 3}},
                                             .steps = {filter},
                                             .options = {.max_pass_stages = cap}}));
    }
  }
}

DEVICE_TEST(Filters, TakeAnyLength,
            {.cpu = {{45, 134, 4099}}, .emulated = {{45}}, .cuda = {{45, 4099}}}) {
  const Problem rows{.shape = {3, number()}};
  EXPECT_TRUE(matches_unfused(
      device(),
      {one_float, one_float, rows, {step::Spectrum{{two_floats, {(number() / 2) + 1}}}}}));
  EXPECT_TRUE(matches_unfused(
      device(), {one_float, two_floats, rows, {step::Spectrum{{one_float, {number()}}, true}}}));
}

DEVICE_TEST(Filters, AreReadByEveryExecution,
            {.cpu = {{4, 67}}, .emulated = {{4}}, .cuda = {{4, 67}}}) {
  Buffer<Complex> gain(device(), 1);
  const Pipeline<Complex> pipeline(device(), {.shape = {number()}}, {Filter{gain}});
  Buffer<Complex> data(device(), Values<Real>(static_cast<std::size_t>(number()), 1));
  for (const Real factor : {2.0F, 3.0F}) {
    gain.copy_from_host(Values<Real>{factor});
    pipeline.execute(data, data);
  }
  EXPECT_NEAR(data.to_host().back().real(), 6, 1e-5);
}

std::vector<std::vector<Step>> long_filters(ElementType type, std::int64_t length) {
  const step::Filter convolve{{type, {2, 257}}};
  const step::Filter correlate{{type, {100}}, true};
  const step::Multiply gains{{type, {length - 300}}};
  return {{convolve},
          {gains, Pad{{length - 300}}, correlate, Crop{{length - 300}, {-51}}, gains},
          {Pad{{length - 300}}, convolve, Crop{{length - 44}}},
          {correlate, Crop{{length}, {-length / 2}}}};
}

DEVICE_TEST(ShortTaps, RunInBlocks,
            {.cpu = {{50000, 50021}}, .emulated = {{50021}}, .cuda = {{50021}}}) {
  for (const ElementType type : {two_floats, one_float}) {
    for (const std::vector<Step>& steps : long_filters(type, number())) {
      const Sizes strides{number() + 1, 1};
      PipelineCase pipeline{type, type, {{2, number()}, {}, strides, strides}, steps};
      EXPECT_TRUE(matches_unfused(device(), pipeline));
      if (target() != Target::cpu) continue;
      EXPECT_TRUE(matches_unfused(device(), placed(pipeline, Placement::in_place)));
    }
  }
}

// Each signal is four chunks, of which the last is short.
DEVICE_TEST(ShortTaps, RunInPlaceThroughSeveralChunks, {.cpu = {range(0, 3)}, .cuda = {{0, 1}}}) {
  constexpr std::int64_t length = 6300000;
  const Sizes strides{length, 1};
  EXPECT_TRUE(matches_unfused(device(), {.problem = {{2, length}, {}, strides, strides},
                                         .steps = long_filters(two_floats, length).at(number()),
                                         .placement = Placement::in_place}));
}

// The second signal is a chunk of its own, whose gains start at an odd element.
DEVICE_TEST(ShortTaps, RunInPlaceOnOddRowsOfGains, {.cuda = once()}) {
  const Sizes shape{2, 3000001};
  EXPECT_TRUE(matches_unfused(
      device(), {.in = one_float,
                 .out = one_float,
                 .problem = {shape},
                 .steps = {step::Multiply{{one_float, shape}}, step::Filter{{one_float, {33}}}},
                 .placement = Placement::in_place}));
}

DEVICE_TEST(ShortTaps, TakeBlocksOfLargeImagesAndVolumes, {.cpu = once()}) {
  const std::vector<float> taps(1);
  for (const auto& [shape, width] : {std::pair(Sizes(3, 1024), 7), {Sizes(2, 32768), 101}}) {
    Problem problem{.shape = shape, .axes = {0, 1}};
    if (shape.size() == 3) problem.axes.push_back(2);
    const Operand kernel(taps.data(), Sizes(shape.size(), width), Sizes(shape.size()));
    EXPECT_LT((Pipeline<float, Half>(device(), problem, {Convolve{kernel}}, {.threads = 1})
                   .workspace_bytes()),
              128U << 20);
  }
}

DEVICE_TEST(ShortTaps, BlurImagesInBlocks, everywhere(once())) {
  const Sizes strides{3L * 301, 3, 1};
  PipelineCase blur{
      one_float,
      one_float,
      {{204, 305, 3}, {0, 1}, strides, strides},
      {Pad{{200, 301}}, step::Filter{{one_float, {5, 5, 1}}}, Crop{{200, 301}, {2, 2}}}};
  EXPECT_TRUE(matches_unfused(device(), blur));
  EXPECT_TRUE(matches_unfused(device(), placed(blur, Placement::in_place)));
}

DEVICE_TEST(ShortTaps, NeedNoMoreMemoryForALongerSignal, everywhere(once())) {
  const std::vector<float> taps(5, 1);
  const auto bytes = [&](int stages) {
    return Pipeline<float>(device(), {.shape = {1L << stages}}, {Convolve{taps}}).workspace_bytes();
  };
  EXPECT_EQ(bytes(30), bytes(26));
  EXPECT_LT(bytes(30), 64U << 20);
}

DEVICE_TEST(ShortTaps, SpreadANanOnlyOverItsBlocks, {.cpu = once(), .cuda = once()}) {
  const std::vector<float> taps(5, 1);
  std::vector<float> signal(1 << 20, 1);
  signal[500000] = NAN;
  const std::vector<float> results =
      results_of<float>(device(), {.shape = {1 << 20}}, {Convolve{taps}}, signal);
  EXPECT_TRUE(std::isnan(results[500004]));
  EXPECT_LE(std::ranges::count_if(results, [](float value) { return std::isnan(value); }),
            2 * 16384);
}

// The rows of the second case are so long that their spectra are put in the order of the passes.
DEVICE_TEST(NewArrays, TakeThePlaceOfThePlansOwn, everywhere(once())) {
  for (const std::int64_t length : {64, 1 << 17}) {
    const step::Multiply window{{one_float, {length}}};
    EXPECT_TRUE(matches_unfused(
        device(), {.in = one_float,
                   .out = one_float,
                   .problem = {.shape = {2, length}},
                   .steps = {window, step::Filter{{one_float, {2, length}}}, step::Add{window.by}},
                   .replaces_arrays = true}));
  }
}

DEVICE_TEST(NewArrays, ServeOneExecutionAndAreChecked, everywhere(once())) {
  const Buffer<float> ones(device(), std::vector<float>(5, 1));
  const Buffer<float> twos(device(), std::vector<float>(4, 2));
  Buffer<float> data(device(), std::vector<float>{1, 0, 0, 0});
  const Pipeline<float> pipeline(
      device(), {.shape = {4}},
      {Multiply{{ones.data(), {4}}}, Convolve{{ones.data(), {1}}}, Magnitude{}});
  pipeline.execute(data, data, {.arrays = {{0, twos}, {1, std::span(twos.data(), 1)}}});
  pipeline.execute(data, data);

  const auto is_refused = [&](const std::vector<Replacement>& arrays, const std::string& phrase) {
    return refuses([&] { pipeline.execute(data, data, {.arrays = arrays}); }, {phrase});
  };
  const Buffer<float> few(device(), 3);
  const Buffer<Half> halves(device(), 4);
  EXPECT_TRUE(is_refused({{2, twos}}, "operations[2], which has no array"));
  EXPECT_TRUE(is_refused({{99, twos}}, "operations[99], which has no array"));
  EXPECT_TRUE(is_refused({{0, twos}, {0, twos}}, "given twice"));
  EXPECT_TRUE(is_refused({{0, few}}, "has 3 elements; this plan needs 4"));
  EXPECT_TRUE(is_refused({{0, halves}}, "holds real fp16; the plan was made for real fp32"));
  EXPECT_TRUE(is_refused({{1, static_cast<const float*>(nullptr)}}, "null pointer"));
  EXPECT_TRUE(is_refused({{1, data}}, "out overlaps the array of operations[1]"));
  if (target() != Target::cpu) {
    EXPECT_TRUE(is_refused({{0, ones.data() + 1}}, "aligned like the plan's own"));
  }
  EXPECT_THAT(data.to_host(), testing::Pointwise(testing::FloatNear(1e-6F), {4, 0, 0, 0}));
}

}  // namespace
}  // namespace stagefft::test
