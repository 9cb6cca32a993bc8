// The checker must pass right answers, and fail each kind of wrong one.
#include "tests/support/pipelines/pipeline_check.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <complex>
#include <set>
#include <span>

#include "plans/problem/validate.hpp"
#include "reference/fftw.hpp"

namespace stagefft::test {
namespace {

using Complex = std::complex<float>;
using testing::HasSubstr;

/// What a faulty plan can reach.
struct Reach {
  Complex* in;
  Complex* out;
  std::byte* workspace;
};

/// The checker's complaint about FFTW's answer, after `fault` has had its way.
std::string complaint(const std::function<void(const Reach&)>& fault) {
  const Problem rows{.shape = {3, 64}, .out_strides = {65, 1}};
  const auto execute = [&](const void* in, void* out, const ExecuteOptions& options, const void*) {
    const Reach reach{static_cast<Complex*>(const_cast<void*>(in)), static_cast<Complex*>(out),
                      options.workspace.data()};
    reference::fftw(rows, reach.in, reach.out);
    fault(reach);
  };
  return matches_unfused(Device::cpu(), {.problem = rows},
                         [&](const auto&...) { return Runnable{execute, 64}; })
      .message();
}

TEST(PipelineChecker, PassesTheRightAnswer) {
  EXPECT_EQ(complaint([](const Reach& reach) { reach.workspace[63] = {}; }), "");
}

TEST(PipelineChecker, FailsWrongValues) {
  const auto wrong = HasSubstr("times the allowance");
  EXPECT_THAT(complaint([](const Reach& reach) { reach.out[70] = reach.out[64]; }), wrong);
  EXPECT_THAT(complaint([](const Reach& reach) { std::swap(reach.out[1], reach.out[2]); }), wrong);
  EXPECT_THAT(complaint([](const Reach& reach) { reach.out[5] += reach.in[-1]; }), wrong);
  EXPECT_THAT(complaint([](const Reach& reach) {
                for (Complex& bin : std::span(reach.out, 64)) bin *= 1 + 0x1p-20F;
              }),
              wrong);
}

TEST(PipelineChecker, FailsStrayWrites) {
  const auto outside = HasSubstr("outside the output");
  EXPECT_THAT(complaint([](const Reach& reach) { reach.out[-1] = 0; }), outside);
  EXPECT_THAT(complaint([](const Reach& reach) { reach.out[64] = 0; }), outside);
  EXPECT_THAT(complaint([](const Reach& reach) { reach.out[194] = reach.in[192] * reach.in[0]; }),
              outside);
  EXPECT_THAT(complaint([](const Reach& reach) { reach.in[9] = 0; }), HasSubstr("the input was"));
  EXPECT_THAT(complaint([](const Reach& reach) { reach.workspace[64] = {}; }),
              HasSubstr("outside the workspace"));
}

TEST(PipelineChecker, FailsAnUnwrittenRowThatItDoesNotCompare) {
  const auto skip_a_row = [](const void* in, void* out, const ExecuteOptions&, const void*) {
    reference::fftw({.shape = {2, 8}, .in_strides = {16, 1}, .out_strides = {16, 1}},
                    static_cast<const Complex*>(in), static_cast<Complex*>(out));
  };
  EXPECT_THAT(matches_unfused(Device::cpu(), {.problem = {.shape = {3, 8}}, .compared_every = 2},
                              [&](const auto&...) { return Runnable{skip_a_row}; })
                  .message(),
              HasSubstr("8 elements are not finite"));
}

TEST(PipelineChecker, FailsASecondRoundingToHalfPrecision) {
  const Problem rows{.shape = {4, 256}, .scale = 0.3};
  const auto passes = [&](bool rounds_twice) {
    const auto execute = [&](const void* in, void* out, const ExecuteOptions&, const void*) {
      std::vector<Complex> spectrum(4 * 256);
      reference::fftw({.shape = rows.shape}, static_cast<const Complex*>(in), spectrum.data());
      const std::span parts(reinterpret_cast<float*>(spectrum.data()), 2 * spectrum.size());
      std::ranges::transform(parts, static_cast<Half*>(out), [&](float part) {
        return Half((rounds_twice ? static_cast<float>(Half(part)) : part) * 0.3F);
      });
    };
    return matches_unfused(Device::cpu(), {.out = complex_of(Scalar::fp16), .problem = rows},
                           [&](const auto&...) { return Runnable{execute}; });
  };
  EXPECT_TRUE(passes(false));
  EXPECT_FALSE(passes(true));
}

/// The unfused steps of one row, with the input 1, 2, 3, ...
std::vector<double> worked(std::int64_t length, const std::vector<Step>& steps) {
  const PipelineCase pipeline{.in = real_of(Scalar::fp32),
                              .out = real_of(Scalar::fp32),
                              .problem = {.shape = {length}},
                              .steps = steps};
  const auto counting = [](const View& view) {
    auto array = std::make_unique<TypedArray>(Device::cpu(), view);
    array->fill([](std::int64_t position) { return static_cast<double>(position + 1); }, 0);
    return array;
  };
  Operands operands;
  for (const Step& each : steps) {
    const Array* const array = array_of(each);
    operands.push_back(array == nullptr ? nullptr
                                        : counting({array->type, reference::Layout(array->shape)}));
  }
  std::vector<double> values;
  run_unfused(pipeline, *counting({pipeline.in, pipeline.input_layout()}), operands,
              [&](const Expected& expected) {
                values.push_back(static_cast<double>(expected.value.real()));
              });
  return values;
}

TEST(PipelineChecker, AgreesWithAnswersWorkedByHand) {
  const auto are = [](const std::vector<double>& values) {
    return testing::Pointwise(testing::DoubleNear(1e-12), values);
  };
  const Array two{real_of(Scalar::fp32), {2}};
  EXPECT_THAT(worked(4, {step::Filter{two}}), are({9, 4, 7, 10}));
  EXPECT_THAT(worked(4, {step::Filter{two, true}}), are({5, 8, 11, 6}));
  EXPECT_THAT(worked(4, {Pad{{3}}, step::Filter{two}, Crop{{2}, {2}}, step::Multiply{two}}),
              are({7, 12}));
  EXPECT_THAT(worked(4, {Fft{}, Power{}}), are({100, 8, 4}));
  const step::Multiply to_complex{{complex_of(Scalar::fp32), {1}}};
  EXPECT_THAT(worked(4, {to_complex, Fft{}, Shift{}, Power{}}), are({4, 8, 100, 8}));
  EXPECT_THAT(worked(4, {to_complex, Fft{}}), are({8, -2, 0, -2}));
}

TEST(PipelineChecker, DrawsValidCasesWithEveryStep) {
  std::set<std::size_t> seen;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const PipelineCase pipeline = random_pipeline(
        seed, {.problem = {.max_stages = 6, .max_axes = 3, .max_points = 256}, .functions = true});
    for (const Step& each : pipeline.steps) seen.insert(each.index());
    static_cast<void>(Trial(Device::cpu(), pipeline)
                          .plan([&](const detail::Signature& signature, const Problem& problem,
                                    const std::vector<Operation>& operations) {
                            const auto transform = plans::validate(problem, signature, operations);
                            if (pipeline.placement == Placement::in_place) {
                              EXPECT_EQ(transform.why_not_in_place, "") << pipeline;
                            }
                            return Runnable{};
                          }));
  }
  EXPECT_EQ(seen.size(), std::variant_size_v<Step>);
}

}  // namespace
}  // namespace stagefft::test
