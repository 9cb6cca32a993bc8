// Dct and Dst, against known values and FFTW's r2r.

#include <cmath>
#include <numbers>

#include "tests/pipelines/pipeline_features.hpp"
#include "tests/support/pipelines/values.hpp"

namespace stagefft::test {
namespace {

auto is_near(const std::vector<float>& values) {
  return testing::Pointwise(testing::FloatNear(4e-6F), values);
}

/// The numbers 0 to 7 stand for the four cosine transforms, and then the four sine transforms.
Step trigonometric(int number) { return number < 4 ? Step(Dct{number + 1}) : Dst{number - 3}; }

template <class Real>
PipelineCase real_case(const Problem& problem, const std::vector<Step>& steps) {
  return {element_type<Real>, element_type<Real>, problem, steps};
}

DEVICE_TEST(Cosines, HaveTheirTypesTheRightWayRound, everywhere(once())) {
  const std::vector<float> ramp{1, 2, 3, 4};
  EXPECT_THAT(results_of<float>(device(), {.shape = {4}}, {Dct{2}}, ramp),
              is_near({20, -6.308644F, 0, -0.448342F}));
  EXPECT_THAT(results_of<float>(device(), {.shape = {4}}, {Dct{3}}, ramp),
              is_near({11.999626F, -9.102943F, 2.617662F, -1.514345F}));
}

DEVICE_TEST(Cosines, AreOrthonormalWithWeightsAtTheirEnds, {.cpu = once(), .cuda = once()}) {
  const float root = std::numbers::sqrt2_v<float>;
  const Buffer<float> last(device(), std::vector<float>{1, 1, 1, 1 / root});
  EXPECT_THAT(results_of<float>(device(), {.shape = {4}, .scale = std::sqrt(1.0 / 8)},
                                {Dst{2}, Multiply{last}}, std::vector<float>{1, 0, 0, 0}),
              is_near({0.270598F, 0.5F, 0.653281F, 0.5F}));
  const Buffer<float> before(device(), std::vector<float>{root, 1, 1, 1, root});
  const Buffer<float> after(device(), std::vector<float>{1 / root, 1, 1, 1, 1 / root});
  EXPECT_THAT(
      results_of<float>(device(), {.shape = {5}, .scale = std::sqrt(1.0 / 8)},
                        {Multiply{before}, Dct{1}, Multiply{after}}, std::vector<float>(5, 1)),
      is_near({2.207107F, 0, 0.292893F, 0, 0.207107F}));
}

DEVICE_TEST(Cosines, MatchFftwAtEveryLength, {.cpu = both(range(0, 7))}) {
  for (std::int64_t length = number() == 0 ? 2 : 1; length <= 140; ++length) {
    const PipelineCase rows = real_case<Real>({.shape = {3, length}}, {trigonometric(number())});
    EXPECT_TRUE(matches_unfused(device(), rows));
    EXPECT_TRUE(matches_unfused(device(), placed(rows, Placement::in_place)));
  }
}

DEVICE_TEST(Cosines, MatchFftwInOnePassAndSeveral,
            {.cpu = both(range(0, 7)),
             .emulated = {.fp32 = {1, 2, 3, 4}},
             .cuda = {range(0, 7), {1}}}) {
  const Step step = trigonometric(number());
  EXPECT_TRUE(matches_unfused(device(), real_case<Real>({.shape = {37, 45}}, {step})));
  PipelineCase several = real_case<Real>({.shape = {3, 1024}}, {step});
  several.options.max_pass_stages = 6;
  EXPECT_TRUE(matches_unfused(device(), placed(several, Placement::in_place)));
}

DEVICE_TEST(Cosines, RunAlongSeveralAxes,
            {.cpu = both(range(0, 7)), .emulated = {.fp32 = {1}}, .cuda = {.fp32 = {1, 6}}}) {
  const Problem images{.shape = {2, 32, 24, 3}, .axes = {1, 2}};
  EXPECT_TRUE(matches_unfused(device(), real_case<Real>(images, {trigonometric(number())})));
}

// Element N/2 is both parts of a point.
DEVICE_TEST(Cosines, CallAFunctionOnceForEachOutput, {.emulated = once(), .cuda = once()}) {
  Buffer<int> calls(device(), std::vector<int>(8));
  const Function count{R"(
    float apply(float value, long long, long long index, int* calls) { return ++calls[index], value; })"};
  Buffer<float> data(device(), std::vector<float>(8));
  Pipeline<float, float, int*>(device(), {.shape = {8}}, {Dct{2}, count})
      .execute(data, data, calls.data());
  EXPECT_THAT(calls.to_host(), testing::Each(1));
}

}  // namespace
}  // namespace stagefft::test
