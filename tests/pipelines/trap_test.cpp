// Calls that look right, and must not silently do something else.

#include <cmath>

#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

DEVICE_TEST(DeviceTraps, ALocalBufferLivesAsLongAsThePipelineThatMultipliesByIt,
            everywhere(once())) {
  const auto make = [&] {
    const Buffer<Real> window(device(), std::vector<Real>(1024, 1));
    return Pipeline<Complex>(device(), {.shape = {1024}}, {Multiply{window}, Fft{}});
  };
  const Pipeline<Complex> pipeline = make();
  const Buffer<Real> in_its_place(device(), std::vector<Real>(1024, 1e9));
  Buffer<Complex> data(device(), Values<Real>(1024, 1));
  pipeline.execute(data.data(), data.data());
  EXPECT_EQ(data.to_host()[0], Complex(1024));
}

template <class In = std::complex<float>, class Out = In>
testing::AssertionResult is_caught(const Problem& problem, const std::vector<Operation>& operations,
                                   const std::vector<std::string>& phrases = {}) {
  return refuses([&] { Pipeline<In, Out>(Device::cpu(), problem, operations); }, phrases);
}

TEST(Traps, TapsMustReachEveryTransformedAxis) {
  const std::vector<float> nine(9);
  const std::vector<float> four(4);
  const Problem photo{.shape = {64, 64, 3}, .axes = {0, 1}};
  EXPECT_TRUE(
      is_caught(photo, {Convolve{{nine, {3, 3}}}},
                {"(Convolve)", "miss transformed axis 0", "{3, 3, 1} to filter", "{1, 3, 3}"}));
  EXPECT_TRUE(is_caught({.shape = {8, 4}, .axes = {0}}, {Correlate{four}}, {"{4, 1}", "{1, 4}"}));
  EXPECT_TRUE(
      is_caught({.shape = {5, 8, 8}, .axes = {2, 1}}, {Convolve{four}}, {"{4, 1}", "{1, 4}"}));
  const Problem columns{.shape = {64, 64, 3}, .axes = {0}};
  EXPECT_TRUE(is_caught(columns, {Convolve{{four, {4, 1}}}}, {"{4, 1, 1} to filter"}));
  EXPECT_FALSE(is_caught(columns, {Convolve{{four, {4, 1}}}}, {"{1, 4, 1}"})) << "it would not fit";
  EXPECT_FALSE(is_caught(photo, {Convolve{{nine, {3, 3, 1}}}}));
  EXPECT_FALSE(is_caught(photo, {Convolve{{nine, {1, 3, 3}}}}));
  EXPECT_FALSE(is_caught({.shape = {5, 8, 8}, .axes = {2, 1}}, {Convolve{{nine, {3, 3}}}}));
}

TEST(Traps, AWindowMustNotLandOnABatchAxis) {
  const std::vector<float> window(1024);
  const Problem columns{.shape = {1024, 1024}, .axes = {0}};
  const std::vector<std::string> both = {"(Multiply)", "{1024, 1} to run along the transform",
                                         "{1, 1024} to run along the batch"};
  EXPECT_TRUE(is_caught(columns, {Multiply{window}, Fft{}}, both));
  EXPECT_TRUE(is_caught(columns, {Fft{}, Multiply{{window.data(), {1024}}}}, both));
  EXPECT_TRUE(
      is_caught({.shape = {1024, 9}, .axes = {0}}, {Multiply{window}, Fft{}}, {"{1024, 1}"}));
  EXPECT_TRUE(is_caught({.shape = {32, 32, 32}, .axes = {0, 1}},
                        {Multiply{{window, {32, 32}}}, Fft{}}, {"{32, 32, 1}", "{1, 32, 32}"}));
  EXPECT_TRUE(is_caught({.shape = {1024, 1024, 3}, .axes = {0}},
                        {Multiply{{window, {1024, 1}}}, Fft{}}, {"{1024, 1, 1}", "{1, 1024, 1}"}));

  EXPECT_FALSE(is_caught(columns, {Multiply{{window, {1024, 1}}}, Fft{}}));
  EXPECT_FALSE(is_caught(columns, {Multiply{{window, {1, 1024}}}, Fft{}}));
  // These can only be a gain for each channel, and a window along the rows.
  EXPECT_FALSE(is_caught({.shape = {64, 1024}, .axes = {0}}, {Multiply{window}, Fft{}}));
  EXPECT_FALSE(is_caught({.shape = {1024, 1024}, .axes = {0, 1}}, {Multiply{window}, Fft{}}));
}

TEST(Traps, AShiftMustHaveAnAxisToMove) {
  const std::vector<Operation> shifted = {Fft{}, Shift{}, Power{}};
  EXPECT_TRUE(is_caught<float>({.shape = {3, 4}}, shifted,
                               {"(Shift) would do nothing", "full_spectrum = true"}));
  EXPECT_FALSE(is_caught<float>({.shape = {4, 4}, .axes = {0, 1}}, shifted));

  const Values<float> one{1};
  const std::vector<float> in{1, 2, 3, 4};
  std::vector<float> out(4);
  Pipeline<float>(Device::cpu(), {.shape = {4}}, {Multiply{one}, Fft{}, Shift{}, Power{}})
      .execute(in.data(), out.data());
  EXPECT_THAT(out, testing::ElementsAre(4, 8, 100, 8));
}

TEST(Traps, InPlaceIsRefusedForItsRealCause) {
  using Complex = std::complex<float>;
  Values<float> data(1 << 14);
  const auto in_place = [&](const Problem& problem, const std::vector<Operation>& operations) {
    return [&, plan = Pipeline<Complex>(Device::cpu(), problem, operations)] {
      plan.execute(data.data(), data.data());
    };
  };
  const Problem frames{.shape = {4, 1024}, .in_strides = {512, 1}};
  for (const auto& run : {in_place(frames, {Fft{}}), in_place(frames, {Fft{}, Crop{{512}}})}) {
    EXPECT_TRUE(refuses(run, {"in_strides {512, 1} do not nest", "two arrays"}));
    EXPECT_FALSE(refuses(run, {"out_strides"}));
  }
  EXPECT_TRUE(refuses(in_place({.shape = {4, 1024}, .in_strides = {1040, 1}}, {Fft{}}),
                      {"in_strides {1040, 1} and the default out_strides {1024, 1} differ"}));
}

TEST(Traps, RealDataThatTurnsComplexAndBackNeedsTwoArrays) {
  const Values<float> taps{1};
  std::vector<float> data(64);
  const Pipeline<float> pipeline(Device::cpu(), {.shape = {64}}, {Convolve{taps}, Power{}});
  EXPECT_TRUE(
      refuses([&] { pipeline.execute(data.data(), data.data()); }, {"only a part of its way"}));
}

// The scale is applied last, in fp32, whose range bf16 shares.
DEVICE_TEST(DeviceTraps, TheSumBeforeTheScaleMustFitTheArithmetic, everywhere(once())) {
  using Narrow = stagefft::Complex<BFloat16>;
  const Pipeline<Narrow> mean(device(), {.shape = {1024}, .scale = 1.0 / 1024}, {Fft{}});
  const auto mean_of = [&](float value) {
    Buffer<Narrow> data(device(), std::vector<Narrow>(1024, {BFloat16(value), BFloat16(0)}));
    mean.execute(data.data(), data.data());
    return static_cast<float>(data.to_host()[0].x);
  };
  EXPECT_EQ(mean_of(0x1p117F), 0x1p117F);
  EXPECT_FALSE(std::isfinite(mean_of(1e36F)));
}

}  // namespace
}  // namespace stagefft::test
