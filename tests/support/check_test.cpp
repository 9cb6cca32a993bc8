// Every other test trusts the references and the checks, so these show that they agree with the
// definition and that they can fail.

#include "tests/support/check.hpp"

#include <gtest/gtest-spi.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "reference/dft.hpp"
#include "reference/fftw.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"

namespace stagefft::test {
namespace {

using Complex = std::complex<float>;

TEST(Reference, ForwardDftHasANegativeExponent) {
  const Values<long double> impulse{0, 1, 0, 0};
  const Values<long double> expected{{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  EXPECT_LT(reference::relative_error(reference::dft(impulse, Direction::forward), expected),
            1e-18);
}

TEST(Reference, FftwMatchesTheDefinition) {
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    for (std::int64_t length = 1; length <= 512; length *= 2) {
      const Values<double> input = noise<double>(static_cast<std::size_t>(length), 1);
      const auto exact = reference::dft(Values<long double>(input.begin(), input.end()), direction);
      const auto fast = reference::wider_fftw({.shape = {length}, .direction = direction}, input);
      EXPECT_LT(reference::relative_error(fast, exact), 2e-18) << length;
    }
  }
}

TEST(Reference, FftwFollowsAnyStrides) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const RandomCase drawn = random_case(seed, {.max_stages = 8, .max_points = 4096});
    EXPECT_TRUE(matches_fftw<float>(
        Device::cpu(), drawn.problem, drawn.placement,
        [&](const Complex* in, Complex* out) { reference::fftw(drawn.problem, in, out); }));
  }
}

/// Checks FFTW's answer for 8 rows of 64 points, 65 apart, after `spoil(in, out)`.
testing::AssertionResult check_spoiled(const std::function<void(Complex*, Complex*)>& spoil) {
  const Problem problem{.shape = {8, 64}, .out_strides = {65, 1}};
  return matches_fftw<float>(Device::cpu(), problem, Placement::out_of_place,
                             [&](const Complex* in, Complex* out) {
                               reference::fftw(problem, in, out);
                               spoil(const_cast<Complex*>(in), out);
                             });
}

TEST(Check, PassesARightAnswer) {
  EXPECT_TRUE(check_spoiled([](Complex*, Complex*) {}));
}

TEST(Check, FailsOnOneNan) {
  EXPECT_FALSE(check_spoiled(
      [](Complex*, Complex* out) { out[70].imag(std::numeric_limits<float>::quiet_NaN()); }));
}

TEST(Check, FailsOnOneSwappedBin) {
  EXPECT_FALSE(check_spoiled([](Complex*, Complex* out) { std::swap(out[70], out[71]); }));
}

TEST(Check, FailsOnOneInaccurateBin) {
  EXPECT_FALSE(check_spoiled([](Complex*, Complex* out) { out[70] += 1e-4F; }));
}

TEST(Check, FailsOnOneUnwrittenRow) {
  EXPECT_FALSE(matches_fftw<float>(
      Device::cpu(), {.shape = {8, 64}}, Placement::out_of_place,
      [](const Complex* in, Complex* out) { reference::fftw({.shape = {7, 64}}, in, out); }));
}

TEST(Check, FailsOnAStrayWrite) {
  for (const int offset : {-1, 64, 8 * 65}) {
    EXPECT_NONFATAL_FAILURE(check_spoiled([&](Complex*, Complex* out) { out[offset] = 0; }),
                            "a write outside the array");
  }
}

TEST(Check, FailsOnAChangedInput) {
  EXPECT_NONFATAL_FAILURE(check_spoiled([](Complex* in, Complex*) { in[5] = 0; }),
                          "the input was written");
}

}  // namespace
}  // namespace stagefft::test
