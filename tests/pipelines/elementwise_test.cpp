// The element-wise operations and the integer types, on values whose results are known.

#include <cmath>
#include <numbers>

#include "tests/support/fixture.hpp"
#include "tests/support/pipelines/pipeline_check.hpp"
#include "tests/support/pipelines/values.hpp"

namespace stagefft::test {
namespace {

using Complex32 = std::complex<float>;
using testing::ElementsAre;
using testing::FloatEq;

/// A transform of one point changes nothing, so this shows the operations alone.
template <class Out, class In>
std::vector<Out> through(const Device& device, const std::vector<In>& values,
                         std::vector<Operation> operations = {}) {
  operations.insert(operations.begin(), Fft{.full_spectrum = true});
  return results_of<Out>(device, {.shape = {std::ssize(values), 1}}, operations, values);
}

DEVICE_TEST(IntegerInput, KeepsItsValues, everywhere(once())) {
  EXPECT_THAT(through<Complex32>(device(), std::vector<ComplexInt4>{{0x78}, {0xf1}}),
              ElementsAre(Complex32(7, -8), Complex32(-1, 1)));
  EXPECT_THAT(through<Complex32>(device(), std::vector<std::uint8_t>{1, 255}), ElementsAre(1, 255));
  EXPECT_THAT(
      through<Complex32>(device(), std::vector<stagefft::Complex<std::uint16_t>>{{65535, 32768}}),
      ElementsAre(Complex32(65535, 32768)));
  // The bits of the first would be a NaN as a float.
  EXPECT_THAT(
      through<Complex32>(device(), std::vector<stagefft::Complex<std::int32_t>>{{-1, INT32_MIN}}),
      ElementsAre(Complex32(-1, -0x1p31F)));
}

DEVICE_TEST(IntegerOutput, RoundsToEvenAndSaturates, everywhere(once())) {
  const std::vector<float> values{0.5F, 1.5F, -2.5F, -2.6F, 127.5F, -4e4F, HUGE_VALF, NAN};
  EXPECT_THAT(through<std::int8_t>(device(), values, {RealPart{}}),
              ElementsAre(0, 2, -2, -3, 127, -128, 127, 0));
  EXPECT_THAT(through<std::int16_t>(device(), values, {RealPart{}}),
              ElementsAre(0, 2, -2, -3, 128, -32768, 32767, 0));
  const auto [real, imag] =
      through<stagefft::Complex<std::int8_t>>(device(), std::vector<Complex32>{{-3, 200}}).front();
  EXPECT_EQ(std::pair(int{real}, int{imag}), std::pair(-3, 127));
}

DEVICE_TEST(Magnitudes, NeitherOverflowNorUnderflow, everywhere(once())) {
  const std::vector<Complex32> values{{3e30F, -4e30F}, {-3e-30F, 4e-30F}};
  EXPECT_THAT(through<float>(device(), values, {Magnitude{}}),
              ElementsAre(FloatEq(5e30F), FloatEq(5e-30F)));
}

DEVICE_TEST(Logarithms, HaveAFloorThatKeepsNans, everywhere(once())) {
  const Log decibels{.floor = 1e-10, .factor = 10 / std::numbers::ln10};
  EXPECT_THAT(
      through<float>(device(), std::vector<float>{1000, 0, -1, NAN}, {RealPart{}, decibels}),
      ElementsAre(FloatEq(30), FloatEq(-100), FloatEq(-100), testing::IsNan()));
}

// Neither turns a zero into a zero. The odd length cuts a pair of samples in two, and no count of
// partial sums divides the terms.
DEVICE_TEST(AddAndLog, LeavePaddingAndMissingTermsZero, everywhere(once())) {
  constexpr ElementType real = real_of(Scalar::fp32);
  const step::Add offset{{real, {1031, 1}}};
  EXPECT_TRUE(matches_unfused(device(), {real,
                                         real,
                                         {.shape = {1031, 64}},
                                         {Log{0.25}, offset, Pad{{37}}, Fft{}, Conjugate{},
                                          Magnitude{}, Log{0.5}, offset, Sum{0}}}));
}

DEVICE_TEST(RealData, MayComeFromComplexInputOrGiveAFullSpectrum, everywhere(once())) {
  const Problem rows{.shape = {3, 64}};
  EXPECT_TRUE(matches_unfused(device(), {.problem = rows, .steps = {Magnitude{}, Fft{}}}));
  EXPECT_TRUE(matches_unfused(
      device(), {.in = real_of(Scalar::uint8), .problem = rows, .steps = {Fft{true}, Shift{}}}));
}

}  // namespace
}  // namespace stagefft::test
