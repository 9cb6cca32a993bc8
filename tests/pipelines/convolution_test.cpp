// What Convolve and Correlate compute, against the unfused steps.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "reference/norms.hpp"
#include "tests/emulator/device.hpp"
#include "tests/pipelines/pipeline_features.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

using enum Scalar;

constexpr std::array complex_and_real = {Kind::complex, Kind::real_to_complex};

DEVICE_TEST(Convolution, WithADelayedImpulseRotatesTheInput,
            {.cpu = {.fp32 = range(0, 20), .fp64 = {0, 1, 9, 16}},
             .emulated = {.fp32 = {6}},
             .cuda = {.fp32 = range(0, 20), .fp64 = {13, 14}}}) {
  const auto expect_rotation = [&]<class Type>(const std::vector<Type>& input) {
    const std::int64_t delay = (length() + 1) / 3;
    std::vector<Type> taps(static_cast<std::size_t>(delay));
    taps.push_back(1);
    const Buffer<Type> in(device(), input);
    Buffer<Type> out(device(), std::vector<Type>(input.size(), NAN));
    Pipeline<Type>(device(), batch(3), {Convolve{taps}}).execute(in.data(), out.data());

    std::vector<Type> rotated = input;
    for (auto row = rotated.begin(); row != rotated.end(); row += length()) {
      std::rotate(row, row + length() - delay, row + length());
    }
    // The two transforms of the data err, and so does the one of the taps.
    EXPECT_LE(reference::relative_error(out.to_host(), rotated),
              std::sqrt(3) * tolerance<Real>(batch(3)))
        << (element_type<Type>.complex ? "complex" : "real");
  };
  const Values<Real> input = noise<Real>(static_cast<std::size_t>(3 * length()), 1);
  std::vector<Real> real(input.size());
  std::ranges::transform(input, real.begin(), [](Complex value) { return value.real(); });
  expect_rotation(input);
  expect_rotation(real);
}

DEVICE_TEST(Convolution, TakesEveryFeature,
            {.cpu = {.fp32 = range(0, 17), .fp64 = {0, 5, 15}},
             .emulated = {.fp32 = {8}},
             .cuda = {.fp32 = {0, 1, 14, 15, 16}, .fp64 = {14}}}) {
  for (const Kind data : complex_and_real) {
    const Features reshaped = filtered(reshaping(target()), Taps::per_channel, true);
    EXPECT_TRUE(matches_unfused(device(), with<Real>(reshaped, uneven_batch(), data)));
    if (target() == Target::emulated) continue;
    const Features integrated = filtered(integrating(target()), Taps::shared);
    EXPECT_TRUE(matches_unfused(device(), with<Real>(integrated, uneven_batch(), data)));
  }
}

// The cap gives the first pass two axes, which the way back takes in the opposite order.
DEVICE_TEST(Convolution, RunsBackThroughUnequalAxes, {.emulated = once(), .cuda = once()}) {
  const step::Filter filter{{complex_of(fp32), {1, 3, 4, 5}}};
  EXPECT_TRUE(matches_unfused(device(), {.in = complex_of(fp32),
                                         .out = complex_of(fp32),
                                         .problem = {.shape = {3, 27, 10, 21}, .axes = {1, 2, 3}},
                                         .steps = {filter},
                                         .options = {.max_pass_stages = 4}}));
}

// Folded into the filter, these scales would take it out of fp32's range.
DEVICE_TEST(Convolution, TakesAnyScale,
            {.cpu = {.fp32 = {10}}, .emulated = {.fp32 = {10}}, .cuda = {.fp32 = {10, 16}}}) {
  for (const double scale : {1e-37, 1e37}) {
    const auto level = [](double size) {
      return [size](std::int64_t index) { return size * std::sin(index * index % 1009); };
    };
    const step::Filter filter{{real_of(fp32), {9}, {}, level(scale < 1 ? 1e-3 : 1e6)}};
    EXPECT_TRUE(matches_unfused(device(), {.problem = {.shape = {2, length()}, .scale = scale},
                                           .steps = {filter},
                                           .input = level(scale < 1 ? 1e12 : 1e-12)}));
  }
}

DEVICE_TEST(Convolution, TakesATemporarySpanOfTapsOfAnyType, {.cpu = once()}) {
  const std::vector<double> taps{1, 2, 4};
  std::vector<float> data{1, 0, 0, 10};
  Pipeline<float>(device(), {.shape = {4}}, {Convolve{std::span(taps).first(2)}})
      .execute(data.data(), data.data());
  EXPECT_THAT(data, testing::Pointwise(testing::FloatNear(1e-5F), {21, 2, 0, 10}));
}

// No count of partial sums or of chunks divides these terms, and past them there is no filter.
DEVICE_TEST(Convolution, SumsAPrimeCountOfChannels,
            {.cpu = {.fp32 = {8}}, .emulated = {.fp32 = {8}}, .cuda = {.fp32 = {8, 15, 16}}}) {
  for (const Kind data : complex_and_real) {
    const Features features{.filter = Taps::per_channel, .sum = true};
    EXPECT_TRUE(
        matches_unfused(device(), with<Real>(features, batch(length() < 999 ? 1031 : 137), data)));
  }
}

DEVICE_TEST(Convolution, TakesFivePasses, {.cuda = {.fp32 = {12}}}) {
  for (const Kind data : complex_and_real) {
    PipelineCase pipeline =
        with<Real>(filtered(reshaping(target()), Taps::per_channel), batch(3), data);
    pipeline.options.max_pass_stages = 4;
    EXPECT_TRUE(matches_unfused(device(), pipeline));
  }
}

DEVICE_TEST(Convolution, JoinsItsPasses, {.emulated = {.fp32 = {12}}, .cuda = {.fp32 = {16}}}) {
  const bool emulated = target() == Target::emulated;
  const Device chosen = emulated ? emulator::device({.limits = toy}) : device();
  const Problem problem = emulated ? batch(37) : beyond_the_cache(length());
  for (const Kind data : complex_and_real) {
    const Features features{.pad = true, .filter = Taps::per_channel, .crop = true};
    EXPECT_TRUE(matches_unfused(chosen, sampled(with<Real>(features, problem, data))));
  }
}

DEVICE_TEST(Convolution, RunsInPlaceMisalignedAndOnColumns,
            {.cpu = both({1, 8, 16}), .cuda = {.fp32 = {8, 16}}}) {
  const Features features{.filter = Taps::shared};
  const Problem columns{.shape = {2, length(), 5}, .axes = {1}, .scale = -0.3};
  for (const Kind data : complex_and_real) {
    for (const Placement placement : {Placement::in_place, Placement::misaligned}) {
      EXPECT_TRUE(
          matches_unfused(device(), placed(with<Real>(features, batch(3), data), placement)));
    }
    EXPECT_TRUE(matches_unfused(device(), with<Real>(features, columns, data)));
  }
}

DEVICE_TEST(Convolution, OfImagesIsCircularOrLinear,
            {.cpu = both({0, 1, 4, 7}), .emulated = {.fp32 = {4}}, .cuda = {.fp32 = {4, 9}}}) {
  const Problem problem{.shape = {2, 3, length(), 2 * length()}, .axes = {2, 3}};
  const Sizes image{(length() / 2) + 1, length()};
  const Sizes kernel{(length() + 1) / 2, length() + 1};
  for (const bool complex : {true, false}) {
    const ElementType type{std::same_as<Real, float> ? fp32 : fp64, complex};
    const step::Filter shared{{type, kernel}};
    const step::Filter per_channel{{type, {3, kernel[0], kernel[1]}}, true};
    const Crop same{image, {(kernel[0] - 1) / 2, kernel[1] / 2}};
    std::vector<std::vector<Step>> lists{{Pad{image}, per_channel, same}};
    if (target() != Target::emulated) {
      lists.insert(lists.end(), {{shared}, {per_channel}, {Pad{image}, shared}});
    }
    for (const std::vector<Step>& steps : lists) {
      EXPECT_TRUE(matches_unfused(device(), {type, type, problem, steps}));
    }
  }
}

}  // namespace
}  // namespace stagefft::test
