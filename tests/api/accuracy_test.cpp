// How far results are from exact, in units of u·sqrt(log2 N). Each test records its figure, which
// `--gtest_output=xml` reports.

#include <algorithm>

#include "reference/dft.hpp"
#include "reference/fftw.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

using reference::Layout;

double accuracy_limit(const Problem& problem, Kind kind) {
  return kind == Kind::complex && problem.axes.size() <= 1 ? 0.9 : 1.0;
}

template <class Real>
double measure_error(const Device& device, const Problem& problem, Kind kind,
                     const Values<Real>& input) {
  const Values<Real> output = solve_unguarded(device, problem, Placement::out_of_place,
                                              pooled<Real>(device, problem, kind), input);
  const double error =
      reference::relative_error(output, reference::wider_fftw(problem, input, kind)) /
      reference::error_unit<Real>(reference::transform_length(problem));
  testing::Test::RecordProperty("error", std::to_string(error));
  return error;
}

/// With 2^16 points the figure is steady to about 0.3%.
template <class Real>
void expect_accuracy_on_noise(const Device& device, const Problem& problem, Kind kind) {
  const Values<Real> input = noise<Real>(Layout::input(problem, kind).size(), 1);
  EXPECT_LE(measure_error(device, problem, kind, input), accuracy_limit(problem, kind));
}

/// One long row, or two so that shorter ones share their kernels with other tests.
std::int64_t fewest_rows(std::int64_t length) { return length > 1 << 20 ? 1 : 2; }

std::int64_t steady_count(std::int64_t points) {
  return std::max(fewest_rows(points), (1 << 16) / points);
}

DEVICE_TEST(Accuracy, OfRowsOnNoise,
            {.cpu = {.fp32 = range(4, 23), .fp64 = range(4, 22)},
             .emulated = both(range(4, 20)),
             .cuda = {.fp32 = range(4, 27), .fp64 = range(4, 24)}},
            real_only({.cpu = {.fp32 = range(1, 22), .fp64 = range(1, 20)},
                       .emulated = {.fp32 = {8, 13, 16}, .fp64 = {10}},
                       .cuda = {.fp32 = range(4, 27), .fp64 = {4, 8, 11, 14, 17, 20, 23, 24}}})) {
  expect_accuracy_on_noise<Real>(device(), batch(steady_count(points())), kind());
}

DEVICE_TEST(Accuracy, OverSeveralAxesOnNoise,
            images({.cpu = {.fp32 = range(1, 10), .fp64 = range(1, 9)},
                    .emulated = {.fp32 = {4, 8}},
                    .cuda = {.fp32 = range(4, 13), .fp64 = {6, 11}}}),
            volumes({.cpu = {.fp32 = range(1, 7), .fp64 = range(1, 6)},
                     .cuda = {.fp32 = range(4, 9), .fp64 = {4, 7}}})) {
  expect_accuracy_on_noise<Real>(device(), batch(steady_count(points())), kind());
}

DEVICE_TEST(Accuracy, OfColumnsOnNoise,
            {.cpu = both({4, 7, 10, 13, 16}),
             .emulated = {.fp32 = {4, 10, 13}, .fp64 = {6, 12}},
             .cuda = both({4, 7, 10, 13, 16})},
            real_only({.cpu = both({4, 10, 13}),
                       .emulated = {.fp32 = {4, 13}},
                       .cuda = {.fp32 = {4, 10, 16}, .fp64 = {12}}})) {
  const std::int64_t width = std::max<std::int64_t>(32, (1 << 16) / length()) + 1;
  expect_accuracy_on_noise<Real>(
      device(), arranged({.shape = {length(), width}, .axes = {0}}, kind()), kind());
}

Cases drift_cases() {
  return {.cpu = {.fp32 = {8, 12, 16, 20, 25}, .fp64 = {8, 12, 16, 20}},
          .emulated = both({8, 12, 16, 19}),
          .cuda = {.fp32 = {8, 12, 16, 20, 24, 27}, .fp64 = {8, 12, 16, 20, 23}}};
}

Cases real_drift_cases() {
  return {.cpu = both({8, 16, 19}),
          .emulated = {.fp32 = {8, 16}},
          .cuda = {.fp32 = {8, 16, 24}, .fp64 = {12, 20}}};
}

// The output is the twiddle factors themselves.
DEVICE_TEST(Accuracy, OnAnImpulseAtOne, drift_cases(), real_only(real_drift_cases())) {
  const Problem problem = batch(fewest_rows(length()));
  Values<Real> input(Layout::input(problem, kind()).size());
  input[1] = 1;
  EXPECT_LE(measure_error(device(), problem, kind(), input), accuracy_limit(problem, kind()));
}

// A few roundings on the way to the one bin decide this figure, so it does not settle to an
// average.
DEVICE_TEST(Accuracy, OnAToneBelowNyquist, drift_cases(),
            of_kind(Kind::real_to_complex, real_drift_cases())) {
  const Problem problem = batch(fewest_rows(length()));
  Values<Real> input(Layout::input(problem, kind()).size());
  // Products of a coarse and a fine factor, since a long-double sine for each point takes too long.
  const auto tone = [&](std::int64_t point) {
    return reference::root_of_unity(point * (length() / 2 - 1), length(), Direction::inverse);
  };
  std::vector<reference::LongComplex> fine;
  for (const int point : range(0, 255)) fine.push_back(tone(point));
  auto next = input.begin();
  for (std::int64_t point = 0; point < length(); point += std::ssize(fine)) {
    next = std::ranges::transform(fine, next, [coarse = tone(point)](const auto& factor) {
             return static_cast<Complex>(coarse * factor);
           }).out;
  }
  EXPECT_LE(measure_error(device(), problem, kind(), input),
            tolerance<Real>(problem) / reference::error_unit<Real>(length()));
}

}  // namespace
}  // namespace stagefft::test
