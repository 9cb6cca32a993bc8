// Lengths other than powers of two: mixed radices, odd real lengths and Bluestein's algorithm.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <regex>

#include "plans/base/factors.hpp"
#include "reference/layout.hpp"
#include "reference/norms.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

template <class Real>
Values<Real> result_of(const Device& device, const Problem& problem, Kind kind,
                       const Values<Real>& input) {
  const Problem own = directed(problem, kind);
  return solve(device, own, Placement::out_of_place, planned<Real>(device, own, kind), input);
}

/// In units of u·sqrt(log2 N), and halved for Bluestein's algorithm, so that its limit is 1.
template <class Real>
double error_on_noise(const Device& device, const Problem& problem, Kind kind) {
  const detail::UntypedPlan plan = plan_of<Real>(device, problem, kind);
  const Solver<Real> solver(kind, [&](const void* in, void* out) { plan.execute(in, out, {}); });
  const Values<Real> input = noise<Real>(reference::Layout::input(problem, kind).size(), 1);
  const Values<Real> output =
      solve_unguarded(device, problem, Placement::out_of_place, solver, input);
  const double error =
      reference::relative_error(output, reference::wider_fftw(problem, input, kind)) /
      reference::error_unit<Real>(reference::transform_length(problem));
  return plan.describe().find("convolution") == std::string::npos ? error : error / 2;
}

// Each case takes every 20th length. Short rows come in a batch, which has a path of its own.
DEVICE_TEST(AnyLength, UpToTenThousand, {.cpu = {.fp32 = range(1, 20)}}) {
  for (std::int64_t length = number(); length <= 10000 && !HasFailure(); length += 20) {
    const Problem problem{.shape = {length < 300 ? 19 : 1, length}};
    EXPECT_TRUE(
        matches_fftw(device(), problem, Placement::out_of_place, planned<Real>(device(), problem)));
  }
}

DEVICE_TEST(AnyLength, UpToSixHundred, every_kind({.cpu = both(range(1, 4))})) {
  for (std::int64_t length = number(); length <= 600 && !HasFailure(); length += 4) {
    check<Real>({.shape = {length < 300 ? 19 : 2, length}});
  }
}

/// Of up to 2^bits points, with as many in each octave.
std::int64_t drawn_length(int seed, Kind kind, int bits) {
  Dice dice(static_cast<std::uint64_t>((3 * seed) + static_cast<int>(kind)));
  return random_length(dice, std::int64_t{1} << dice.between(3, bits));
}

DEVICE_TEST(AnyLength, DrawnRows,
            {.cpu = {.fp32 = range(0, 39), .fp64 = range(1000, 1019)},
             .emulated = {.fp32 = range(0, 11), .fp64 = range(1000, 1003)},
             .cuda = {.fp32 = range(0, 339), .fp64 = range(1000, 1079)}},
            real_only({.cpu = {.fp32 = range(0, 39), .fp64 = range(1000, 1019)},
                       .emulated = {.fp32 = range(0, 3), .fp64 = {1000}},
                       .cuda = {.fp32 = range(0, 49), .fp64 = range(1000, 1014)}})) {
  const std::int64_t length =
      drawn_length(number(), kind(), target() == Target::emulated ? 17 : 19);
  const Problem problem = directed({.shape = {((1 << 13) / length) + 2, length}}, kind());
  EXPECT_TRUE(matches_fftw(device(), problem, Placement::out_of_place,
                           planned<Real>(device(), problem, kind())));
}

DEVICE_TEST(AnyLength, DrawnLayouts,
            every_kind({.cpu = {.fp32 = range(0, 149), .fp64 = range(1000, 1049)},
                        .emulated = {.fp32 = range(0, 3), .fp64 = {1000}},
                        .cuda = {.fp32 = range(0, 15), .fp64 = range(1000, 1005)}})) {
  const auto [problem, placement] = random_case(
      static_cast<std::uint64_t>(number()),
      {.max_stages = 17, .max_axes = 3, .max_points = 1 << 18, .any_lengths = true}, kind());
  EXPECT_TRUE(matches_fftw(device(), problem, placement, planned<Real>(device(), problem, kind())));
}

// The number is the length. High powers of one prime repeat the same rounded constants, and the
// largest primes have the longest sums.
DEVICE_TEST(AnyLength, IsAccurate,
            every_kind({.cpu = both({3, 6, 7, 13, 31, 61, 67, 400, 1009, 3721, 6561, 15625, 16807,
                                     28561, 44100, 65537, 118098, 1000000}),
                        .cuda = {.fp32 = {6, 61, 400, 1009, 3721, 15625, 118098, 1000000},
                                 .fp64 = {31, 6561, 65537}}}),
            {.emulated = {.fp32 = {3, 61, 1009, 3721, 6561, 15625, 28561}, .fp64 = {31, 2401}}}) {
  const Problem problem = directed({.shape = {((1 << 16) / number()) + 1, number()}}, kind());
  const double error = error_on_noise<Real>(device(), problem, kind());
  RecordProperty("error", std::to_string(error));
  EXPECT_LE(error, 1.0);
}

DEVICE_TEST(AnyLength, ImagesAndVolumesAreAccurate,
            every_kind({.cpu = both({0}), .cuda = once()})) {
  for (const Sizes& shape : {Sizes{320, 320}, {375, 441}, {101, 360}, {45, 60, 70}}) {
    Problem problem = directed({.shape = shape, .axes = {0, 1}}, kind());
    if (shape.size() == 3) problem.axes.push_back(2);
    EXPECT_LE(error_on_noise<Real>(device(), problem, kind()), 1.0) << describe(problem, kind());
  }
}

// The square of an index passes 2^31 at these lengths.
DEVICE_TEST(AnyLength, ChirpsDoNotOverflow,
            {.cpu = both({46499, 46500, 65537}),
             .emulated = {.fp32 = {65537}},
             .cuda = both({46500, 65537})}) {
  Values<Real> impulse(static_cast<std::size_t>(number()));
  impulse[1] = 1;
  const Values<Real> output = result_of(device(), {.shape = {number()}}, kind(), impulse);
  long double worst = 0;
  for (int k = 0; k < number(); ++k) {
    const auto exact = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / number());
    worst = std::max(worst, std::abs(std::complex<long double>(output[k]) - exact));
  }
  EXPECT_LE(worst, 16 * std::numeric_limits<Real>::epsilon());
}

DEVICE_TEST(AnyLength, ScaleKeepsItsPrecision, everywhere({.fp64 = {1000}})) {
  const Problem problem{.shape = {1000}, .direction = Direction::inverse, .scale = 1.0 / 1000};
  EXPECT_LE(std::abs(result_of(device(), problem, kind(), Values<Real>(1000, 1))[0] - Real{1}),
            1e-15);
}

DEVICE_TEST(AnyLength, OddRealRowsHaveNoNyquistBin, everywhere(once())) {
  Values<Real> spectrum =
      result_of<Real>(device(), {.shape = {3}}, Kind::real_to_complex, {-9, 1, 3});
  ASSERT_EQ(spectrum.size(), 2U);
  EXPECT_EQ(spectrum[0], Complex(-5));
  EXPECT_LT(std::abs(spectrum[1] - Complex(-11, static_cast<Real>(1.732051))), 1e-5);

  const Values<Real> back = result_of(device(), {.shape = {3}}, Kind::complex_to_real, spectrum);
  EXPECT_NEAR(back[0].real(), -27, 1e-5);
  EXPECT_NEAR(back[1].real(), 3, 1e-5);
  EXPECT_NEAR(back[2].real(), 9, 1e-5);
}

DEVICE_TEST(AnyLength, EndsOfHalfASpectrumAreReal, everywhere({.fp32 = {15, 67, 134}})) {
  const Problem problem{.shape = {number()}};
  Values<Real> spectrum = result_of(device(), problem, Kind::real_to_complex,
                                    noise<Real>(static_cast<std::size_t>(number()), 1));
  const Values<Real> back = result_of(device(), problem, Kind::complex_to_real, spectrum);
  for (Complex* end :
       {&spectrum.front(), number() % 2 == 0 ? &spectrum.back() : &spectrum.front()}) {
    EXPECT_FALSE(std::abs(end->imag()) > 0);
    end->imag(std::numeric_limits<Real>::quiet_NaN());
  }
  EXPECT_EQ(result_of(device(), problem, Kind::complex_to_real, spectrum), back);
}

DEVICE_TEST(AnyLength, RowsAreBitIdenticalInAnyBatch,
            every_kind({.cpu = both({6, 45, 100, 360, 1009, 7000, 48000}),
                        .cuda = {.fp32 = {45, 360, 1009, 7000, 25168, 48000, 100000}}}),
            {.emulated = {.fp32 = {7000}}, .cuda = {.fp32 = {127 * 6300}}}) {
  const Problem one{.shape = {1, number()}};
  const Values<Real> row =
      noise<Real>(reference::Layout::input(directed(one, kind()), kind()).size(), 1);
  const Values<Real> alone = result_of(device(), one, kind(), row);
  // On a GPU, these reach every size class.
  const bool on_gpu = target() == Target::cuda;
  for (const int count :
       {3, on_gpu ? (1 << 20) / number() : 8, on_gpu ? (1 << 24) / number() : 37}) {
    Values<Real> rows;
    for (int each = 0; each < count; ++each) rows.insert(rows.end(), row.begin(), row.end());
    const Problem many = directed({.shape = {count, number()}}, kind());
    const Values<Real> output = solve_unguarded(device(), many, Placement::out_of_place,
                                                pooled<Real>(device(), many, kind()), rows);
    for (auto first = output.begin(); first != output.end(); first += std::ssize(alone)) {
      ASSERT_TRUE(std::equal(alone.begin(), alone.end(), first)) << count << " rows";
    }
  }
}

DEVICE_TEST(AnyLength, WorkspaceStopsGrowingWithTheBatch,
            every_kind({.cpu = {.fp32 = {20011, 99225}},
                        .emulated = {.fp32 = {20011, 99225, 1000003}}})) {
  const auto bytes = [&](std::int64_t count) {
    return plan_of<Real>(device(), directed({.shape = {count, number()}}, kind()), kind())
        .workspace_bytes();
  };
  EXPECT_EQ(bytes(10000), bytes(20000));
  EXPECT_LE(bytes(10000), 64U << 20);
}

DEVICE_TEST(AnyLength, TooLongForMemoryIsRefusedPromptly, {.cpu = once(), .cuda = once()}) {
  // A sum is not split into parts, so this is one convolution of 2^42 points.
  const Problem problem{.shape = {2, 1000003, 1000003}, .axes = {1, 2}};
  EXPECT_TRUE(
      refuses([&] { Pipeline<Complex>(device(), problem, {Fft{}, Sum{0}}); }, {"out of memory"}));
}

DEVICE_TEST(AnyLength, RealVolumesNeedOneSpectrumOfWorkspace, {.cpu = once(), .emulated = once()}) {
  const Problem problem{
      .shape = {3, 509, 509, 509}, .axes = {1, 2, 3}, .direction = Direction::inverse};
  const std::size_t spectrum = sizeof(Complex) * 509 * 509 * 255;
  const std::size_t bytes =
      plan_of<Real>(device(), problem, Kind::complex_to_real).workspace_bytes();
  EXPECT_GE(bytes, spectrum);
  EXPECT_LE(bytes, spectrum + (64 << 20));
}

// Each has several parts, and the last two take several chunks if the output is real.
DEVICE_TEST(AnyLength, RealImagesAndVolumesRunInParts,
            real_only({.cpu = {.fp32 = range(0, 5), .fp64 = range(0, 3)},
                       .emulated = {.fp32 = {0, 1}},
                       .cuda = {.fp32 = range(0, 5), .fp64 = {2}}})) {
  const std::array<Sizes, 6> shapes{{{2, 1, 140, 135},
                                     {2, 1, 67, 12},
                                     {2, 67, 6, 71},
                                     {3, 71, 67, 10},
                                     {70, 54, 66, 75},
                                     {1100, 1, 67, 268}}};
  check<Real>({.shape = shapes.at(number()), .axes = {1, 2, 3}});
}

// The number is the length: a large prime times small ones.
DEVICE_TEST(AnyLength, LongRowsConvolveOnlyTheirLargePrime,
            {.emulated = {.fp32 = {67 * 135, 67 * 8192}, .fp64 = {41 * 6615}},
             .cuda = {.fp32 = {67 * 135, 67 * 8192, 631 * 1500, 101 * 81920},
                      .fp64 = {41 * 11025, 509 * 1000}}}) {
  const Problem problem{.shape = {2, number()}, .direction = Direction::inverse};
  EXPECT_NE(plan_of<Real>(device(), problem, kind()).describe().find(" then "), std::string::npos);
  check<Real>(problem);
  EXPECT_LE(error_on_noise<Real>(device(), {.shape = {number()}}, kind()), 1.0);
}

// That keeps a row's result bit-identical. The number is a seed.
DEVICE_TEST(AnyLength, RowsInTwoPartsTakeTheSameStepsAtAnyBatchCount,
            {.emulated = both(range(0, 19))}) {
  std::mt19937 random(static_cast<unsigned>(number()));
  std::int64_t length = std::array{67, 97, 131, 211, 401, 613}.at(random() % 6);
  for (const std::int64_t least = 9000 << random() % 6; length < least;) {
    length *= std::array{2, 2, 3, 5, 7, 11}.at(random() % 6);
  }
  const auto steps = [&](std::int64_t count) {
    const std::string plan = Plan<Complex>(device(), {.shape = {count, length}}).describe();
    const std::regex radices("radix ([0-9x]+)");
    std::string all;
    for (std::sregex_iterator each(plan.begin(), plan.end(), radices), end; each != end; ++each) {
      all += "x" + each->str(1);
    }
    return all;
  };
  EXPECT_NE(steps(1), "");
  for (const std::int64_t count : {2, 17, 4518})
    EXPECT_EQ(steps(count), steps(1)) << count << " x " << length;
}

DEVICE_TEST(AnyLength, LargePrimesMayBeMeasured, {.emulated = once(), .cuda = once()}) {
  Tuning tuning;
  check<Real>({.shape = {500, 67}}, {.effort = Effort::measure, .tuning = &tuning});
  EXPECT_EQ(tuning.size(), 1U);
}

DEVICE_TEST(AnyLength, PaddingMustNotOverflow, {.cpu = once(), .emulated = once()}) {
  const std::vector<float> taps(1);
  const Problem problem{.shape = Sizes(8, 127), .axes = {0, 1, 2, 3, 4, 5, 6, 7}};
  EXPECT_TRUE(refuses(
      [&] {
        Pipeline<Complex>(device(), problem, {Convolve{{taps.data(), problem.shape, Sizes(8)}}});
      },
      {"overflows", "2^56"}));
}

DEVICE_TEST(NegativeAxes, CountFromTheEnd, every_kind({.cpu = once()})) {
  const Problem positive{.shape = {6, 10, 4}, .axes = {2, 0}};
  const Values<Real> input =
      noise<Real>(reference::Layout::input(directed(positive, kind()), kind()).size(), 1);
  const auto plan = plan_of<Real>(
      device(), directed({.shape = positive.shape, .axes = {-1, -3}}, kind()), kind());
  const Solver<Real> solver(kind(), [&](const void* in, void* out) { plan.execute(in, out, {}); });
  EXPECT_EQ(solve(device(), directed(positive, kind()), Placement::out_of_place, solver, input),
            result_of(device(), positive, kind(), input));
}

DEVICE_TEST(NegativeAxes, MustExistAndDiffer, {.cpu = once()}) {
  const auto plan = [](const std::vector<int>& axes) {
    return [axes] { Plan<std::complex<float>>(Device::cpu(), {.shape = {6, 10}, .axes = axes}); };
  };
  EXPECT_TRUE(refuses(plan({-3}), {"axes holds -3", "-2 to -1"}));
  EXPECT_TRUE(refuses(plan({1, -1}), {"axis 1 only once"}));
}

TEST(NextFastLength, IsSmoothAndEvenAndStaysPut) {
  EXPECT_EQ(next_fast_length(1), 1);
  EXPECT_EQ(next_fast_length(1009), 1024);
  EXPECT_EQ(next_fast_length(1025), 1152);
  EXPECT_EQ(next_fast_length((1 << 30) - 1), 1 << 30);
  for (std::int64_t length = 2; length < 100000; length += 1 + (length / 500)) {
    const std::int64_t fast = next_fast_length(length);
    ASSERT_GE(fast, length);
    ASSERT_LE(fast, std::bit_ceil(static_cast<std::uint64_t>(length)));
    ASSERT_LE(fast, 2 + (length * 5 / 4));
    ASSERT_EQ(fast % 2, 0);
    ASSERT_LE(plans::largest_prime_factor(fast), 7);
    ASSERT_EQ(next_fast_length(fast), fast);
  }
  EXPECT_TRUE(refuses([] { next_fast_length(0); }, {"given 0", "1 to 2^30"}));
  EXPECT_TRUE(refuses([] { next_fast_length((1 << 30) + 1); }, {"1 to 2^30"}));
}

}  // namespace
}  // namespace stagefft::test
