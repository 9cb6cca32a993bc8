// How far results are from exact, in units of u·sqrt(log2 N). Each test records its figure, which
// `--gtest_output=xml` reports.

#include <algorithm>

#include "reference/dft.hpp"
#include "reference/fftw.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/api/fixture.hpp"

namespace stagefft::test {
namespace {

constexpr double accuracy_limit = 0.9;

template <class Real>
double measure_error(const Device& device, const Problem& problem, const Values<Real>& input) {
  Buffer<std::complex<Real>> in(device, input);
  Buffer<std::complex<Real>> out(device, input.size());
  Plan<std::complex<Real>>(device, problem).execute(in.data(), out.data());
  const double error =
      reference::relative_error(out.to_host(), reference::wider_fftw(problem, input)) /
      reference::error_unit<Real>(reference::transform_length(problem));
  testing::Test::RecordProperty("error", std::to_string(error));
  return error;
}

/// One long row, or two so that shorter ones share their kernels with other tests.
std::int64_t fewest_rows(std::int64_t length) { return length > 1 << 20 ? 1 : 2; }

// With 2^16 points the figure is steady to about 0.3%.
DEVICE_TEST(Accuracy, OfRowsOnNoise,
            {.cpu = {.fp32 = range(4, 23), .fp64 = range(4, 22)},
             .emulated = both(range(4, 20)),
             .cuda = {.fp32 = range(4, 27), .fp64 = range(4, 24)}}) {
  const std::int64_t rows = std::max(fewest_rows(length()), (1 << 16) / length());
  const Values<Real> input = noise<Real>(static_cast<std::size_t>(rows * length()), 1);
  EXPECT_LE(measure_error(device(), {.shape = {rows, length()}}, input), accuracy_limit);
}

DEVICE_TEST(Accuracy, OfColumnsOnNoise,
            {.cpu = both({4, 7, 10, 13, 16}),
             .emulated = {.fp32 = {4, 10, 13}, .fp64 = {6, 12}},
             .cuda = both({4, 7, 10, 13, 16})}) {
  const std::int64_t width = std::max<std::int64_t>(32, (1 << 16) / length()) + 1;
  const Values<Real> input = noise<Real>(static_cast<std::size_t>(length() * width), 1);
  EXPECT_LE(measure_error(device(), {.shape = {length(), width}, .axes = {0}}, input),
            accuracy_limit);
}

Cases drift_cases() {
  return {.cpu = both({8, 12, 16, 20}),
          .emulated = both({8, 12, 16, 19}),
          .cuda = {.fp32 = {8, 12, 16, 20, 24, 27}, .fp64 = {8, 12, 16, 20, 23}}};
}

// The output is the twiddle factors themselves.
DEVICE_TEST(Accuracy, OnAnImpulseAtOne, drift_cases()) {
  const std::int64_t rows = fewest_rows(length());
  Values<Real> input(static_cast<std::size_t>(rows * length()));
  input[1] = 1;
  EXPECT_LE(measure_error(device(), {.shape = {rows, length()}}, input), accuracy_limit);
}

// A few roundings on the way to the one bin decide this figure, so it does not settle to an
// average.
DEVICE_TEST(Accuracy, OnAToneBelowNyquist, drift_cases()) {
  const Problem problem{.shape = {fewest_rows(length()), length()}};
  Values<Real> input(static_cast<std::size_t>(fewest_rows(length()) * length()));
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
  EXPECT_LE(measure_error(device(), problem, input),
            tolerance<Real>(problem) / reference::error_unit<Real>(length()));
}

}  // namespace
}  // namespace stagefft::test
