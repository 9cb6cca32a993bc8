// Every other test trusts the references and the checks, so these show that they agree with the
// definition and that they can fail.

#include "tests/support/check.hpp"

#include <gtest/gtest-spi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "reference/dft.hpp"
#include "reference/fftw.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"

namespace stagefft::test {
namespace {

using Complex = std::complex<float>;
using reference::Layout;

Solver<float> fftw_solver(const Problem& problem, Kind kind) {
  return {kind, [=](const void* in, void* out) {
            if (kind == Kind::real_to_complex) {
              reference::fftw(problem, static_cast<const float*>(in), static_cast<Complex*>(out));
            } else if (kind == Kind::complex_to_real) {
              reference::fftw(problem, static_cast<const Complex*>(in), static_cast<float*>(out));
            } else {
              reference::fftw(problem, static_cast<const Complex*>(in), static_cast<Complex*>(out));
            }
          }};
}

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

TEST(Reference, RealDftsGiveNumpysValues) {
  const auto error = [](const Problem& problem, Kind kind, const Values<long double>& input,
                        const Values<long double>& expected) {
    return reference::relative_error(reference::dft(problem, kind, input), expected);
  };
  // rfftn(a, axes=(1, 0)) and 8 * irfftn(a, s=(2, 4)).
  EXPECT_LT(error({.shape = {4, 2}, .axes = {1, 0}}, Kind::real_to_complex,
                  {1, 2, 4, 8, 3, 9, 7, 5}, {{39, 0}, {-9, 0}, {-9, 0}, {5, 6}, {-9, 0}, {-5, 0}}),
            1e-18);
  EXPECT_LT(error({.shape = {2, 4}, .axes = {0, 1}, .direction = Direction::inverse},
                  Kind::complex_to_real, {{1, 2}, {4, 8}, {3, 9}, {7, 5}, {6, 1}, {2, 3}},
                  {33, -15, -7, 21, -9, -21, -1, 7}),
            1e-18);
}

TEST(Reference, FftwMatchesTheDefinitionOverAnyAxes) {
  for (const Kind kind : all_kinds) {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const Problem problem =
          random_case(seed, {.max_stages = 8, .max_axes = 4, .max_points = 512}, kind).problem;
      const Values<double> input = noise<double>(Layout::input(problem, kind), 1);
      EXPECT_LT(
          reference::relative_error(reference::wider_fftw(problem, input, kind),
                                    reference::dft(problem, kind, {input.begin(), input.end()})),
          2e-18)
          << describe(problem, kind);
    }
  }
}

TEST(Reference, FftwFollowsAnyStrides) {
  for (const Kind kind : all_kinds) {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const auto [problem, placement] =
          random_case(seed, {.max_stages = 8, .max_axes = 3, .max_points = 4096}, kind);
      EXPECT_TRUE(matches_fftw(Device::cpu(), problem, placement, fftw_solver(problem, kind)));
    }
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

/// Checks FFTW's answer for 3 padded rows of 8 real points, after `spoil(in, out)`.
testing::AssertionResult check_spoiled(Kind kind, Placement placement,
                                       const std::function<void(float*, float*)>& spoil) {
  const Problem problem = padded({.shape = {3, 8}}, kind);
  const auto run = [&](const void* in, void* out) {
    fftw_solver(problem, kind)(in, out);
    spoil(static_cast<float*>(const_cast<void*>(in)), static_cast<float*>(out));
  };
  return matches_fftw<float>(Device::cpu(), problem, placement, {kind, run});
}

TEST(Check, FailsOnOneWrongRealPointOrNyquistBin) {
  for (const Placement placement :
       {Placement::out_of_place, Placement::in_place, Placement::misaligned}) {
    EXPECT_FALSE(check_spoiled(Kind::complex_to_real, placement,
                               [](float*, float* out) { out[27] += 1e-4F; }));
    EXPECT_FALSE(check_spoiled(Kind::real_to_complex, placement,
                               [](float*, float* out) { out[29] += 1e-4F; }));
  }
}

TEST(Check, LetsRealPaddingBeWrittenOnlyInPlace) {
  const auto spoil = [](int offset) { return [offset](float*, float* out) { out[offset] = 0; }; };
  EXPECT_TRUE(check_spoiled(Kind::complex_to_real, Placement::in_place, spoil(8)));
  EXPECT_NONFATAL_FAILURE(check_spoiled(Kind::complex_to_real, Placement::in_place, spoil(30)),
                          "a write outside the array");
  for (const int offset : {-1, 8, 28}) {
    EXPECT_NONFATAL_FAILURE(
        check_spoiled(Kind::complex_to_real, Placement::misaligned, spoil(offset)),
        "a write outside the array");
  }
}

TEST(Check, MisalignsOnlyTheRealSide) {
  const auto expect_offsets = [](Kind kind, std::uintptr_t in_bytes, std::uintptr_t out_bytes) {
    EXPECT_TRUE(check_spoiled(kind, Placement::misaligned, [&](const float* in, const float* out) {
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(in) % sizeof(Complex), in_bytes);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(out) % sizeof(Complex), out_bytes);
    }));
  };
  expect_offsets(Kind::real_to_complex, sizeof(float), 0);
  expect_offsets(Kind::complex_to_real, 0, sizeof(float));
}

}  // namespace
}  // namespace stagefft::test
