// The element types: which pointers a Pipeline takes, and how every value converts.

#include <bit>
#include <cmath>
#include <concepts>

#include "reference/scalars.hpp"
#include "tests/support/fixture.hpp"

#if STAGEFFT_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace stagefft::test {
namespace {

using reference::NarrowFormat;

template <class Plan, class... Arguments>
concept Executes =
    requires(const Plan& plan, Arguments... arguments) { plan.execute(arguments...); };

using Detector = Pipeline<Complex<std::int8_t>, Half>;
static_assert(Executes<Detector, const Complex<std::int8_t>*, Half*>);
static_assert(!Executes<Detector, Complex<std::int8_t>*, const Half*>);
static_assert(!Executes<Detector, Complex<std::int8_t>*, BFloat16*>);
static_assert(!Executes<Detector, Complex<std::int8_t>*, Complex<Half>*>);
static_assert(!Executes<Detector, std::int8_t*, Half*> &&
              !Executes<Detector, std::int16_t*, Half*>);
static_assert(!Executes<Detector, void*, Half*>);

struct Gain {
  float factor;
};
static_assert(Executes<Pipeline<float, float, Gain>, float*, float*, Gain>);
static_assert(!Executes<Pipeline<float, float, Gain>, float*, float*>);
static_assert(!Executes<Pipeline<float, float, Gain>, float*, float*, ExecuteOptions>);
static_assert(!Executes<Pipeline<float>, float*, float*, Gain>);

static_assert(!Element<unsigned> && !Element<std::int64_t> && !Element<char> && !Element<bool>);
static_assert(!Element<long double> && !Element<Complex<unsigned>> && !Element<Gain> &&
              !Element<void>);
static_assert(std::constructible_from<Operand, std::vector<Half>&>);
static_assert(!std::constructible_from<Operand, std::vector<unsigned>&>);
static_assert(!std::constructible_from<Operand, std::vector<Half>>, "it would dangle");

/// Every finite value of the format, every tie between two, and the floats on either side of those.
std::vector<float> boundaries(NarrowFormat format) {
  std::vector<float> values;
  for (int bits = 0; bits < 1 << 16; ++bits) {
    const double value = format.value_of(static_cast<std::uint16_t>(bits));
    if (!std::isfinite(value)) continue;
    for (const double point : {value, value + std::copysign(format.spacing(value) / 2, value)}) {
      const auto exact = static_cast<float>(point);
      values.insert(values.end(),
                    {exact, std::nextafter(exact, -INFINITY), std::nextafter(exact, INFINITY)});
    }
  }
  return values;
}

/// Tells zeros apart, but not NaNs.
bool same(double actual, double expected) {
  if (std::isnan(expected)) return std::isnan(actual);
  return actual == expected && std::signbit(actual) == std::signbit(expected);
}

template <class Narrow>
void expect_exact_conversions(NarrowFormat format) {
  for (int each = 0; each < 1 << 16; ++each) {
    const auto bits = static_cast<std::uint16_t>(each);
    ASSERT_PRED2(same, static_cast<float>(std::bit_cast<Narrow>(bits)), format.value_of(bits));
  }
  std::vector<float> values = boundaries(format);
  for (std::uint64_t word = 0; word < 1L << 32; word += 4099) {
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(word)));
  }
  for (const std::uint32_t word : {0x7f800000U, 0xff800000U, 0x7f800001U, 0xffffffffU}) {
    values.push_back(std::bit_cast<float>(word));
  }
  for (const float value : values) {
    ASSERT_PRED2(same, format.value_of(Narrow(value).bits), format.value_of(format.bits_of(value)))
        << "from " << value;
  }
}

TEST(Elements, TheFormulasGiveKnownValues) {
  EXPECT_EQ(reference::binary16.value_of(0x7bff), 65504);
  EXPECT_EQ(reference::binary16.value_of(0x8001), -0x1p-24);
  EXPECT_EQ(reference::binary16.bits_of(1.0 / 3), 0x3555);
  EXPECT_EQ(reference::binary16.bits_of(65520), 0x7c00);
  EXPECT_EQ(reference::bfloat16.value_of(0x4049), 3.140625);
  EXPECT_EQ(reference::bfloat16.bits_of(-1.0 / 3), 0xbeab);
}

TEST(Elements, HalfConvertsExactly) { expect_exact_conversions<Half>(reference::binary16); }
TEST(Elements, BFloat16ConvertsExactly) { expect_exact_conversions<BFloat16>(reference::bfloat16); }

/// Transforms of one point, which only convert. The parts pair up as complex numbers.
template <class Out, class In>
std::vector<Out> converted(const Device& device, const std::vector<In>& parts) {
  const Buffer<In> in(device, parts);
  Buffer<Out> out(device, parts.size());
  Pipeline<Complex<In>, Complex<Out>>(device, {.shape = {std::ssize(parts) / 2, 1}}, {Fft{}})
      .execute(reinterpret_cast<const Complex<In>*>(in.data()),
               reinterpret_cast<Complex<Out>*>(out.data()));
  return out.to_host();
}

template <class In>
void expect_exact_loads(const Device& device) {
  std::vector<In> parts;
  std::vector<float> expected;
  for (int bits = 0; bits < 1 << (8 * sizeof(In)); ++bits) {
    const auto* const bytes = reinterpret_cast<const std::byte*>(&bits);
    const double value = reference::decode(element_type<In>.scalar, bytes);
    if (!std::isfinite(value)) continue;
    parts.push_back(reference::load<In>(bytes));
    expected.push_back(static_cast<float>(value));
  }
  EXPECT_EQ(converted<float>(device, parts), expected);
}

template <class Out>
void expect_exact_stores(const Device& device) {
  const NarrowFormat format = reference::format_of(element_type<Out>.scalar);
  const std::vector<float> values = boundaries(format);
  const std::vector<Out> stored = converted<Out>(device, values);
  for (std::size_t at = 0; at < values.size(); ++at) {
    ASSERT_EQ(format.value_of(stored[at].bits), format.value_of(format.bits_of(values[at])))
        << "from " << values[at];
  }
}

DEVICE_TEST(PipelineElements, EveryFiniteValueLoadsExactly, {.cpu = once(), .cuda = once()}) {
  expect_exact_loads<std::int8_t>(device());
  expect_exact_loads<std::int16_t>(device());
  expect_exact_loads<Half>(device());
  expect_exact_loads<BFloat16>(device());
}

DEVICE_TEST(PipelineElements, StoresRoundToTheNearestEven, {.cpu = once(), .cuda = once()}) {
  expect_exact_stores<Half>(device());
  expect_exact_stores<BFloat16>(device());
}

#if STAGEFFT_CUDA
static_assert(Executes<Detector, const char2*, half*>);
static_assert(Executes<Pipeline<short2, half2>, Complex<std::int16_t>*, Complex<Half>*>);
static_assert(Executes<Pipeline<BFloat16, Complex<BFloat16>>, nv_bfloat16*, nv_bfloat162*>);
static_assert(!Executes<Detector, uchar2*, half*> && !Executes<Detector, short2*, half*>);
static_assert(!Executes<Detector, char2*, half2*> && !Executes<Detector, char2*, nv_bfloat16*>);
static_assert(!Element<char3> && !Element<char4> && Element<ushort2> && Element<int2> &&
              !Element<uint2>);

DEVICE_TEST(PipelineElements, CudasOwnNeedNoCasts, {.cpu = once(), .cuda = once()}) {
  const Problem pair{.shape = {2}};
  const Buffer<char2> bytes(device(), std::vector<char2>{{3, -4}, {-1, 2}});
  const Buffer<half> window(device(), std::vector<half>{0.5F, 2.0F});
  Buffer<half> parts(device(), 4);
  auto* const spectrum = reinterpret_cast<half2*>(parts.data());
  Pipeline<char2, half2>(device(), pair, {Multiply{window}, Fft{}}).execute(bytes.data(), spectrum);
  const std::vector<half> bins = parts.to_host();
  EXPECT_EQ(std::vector<float>(bins.begin(), bins.end()), (std::vector<float>{-0.5, 2, 3.5, -6}));

  const Buffer<short2> shorts(device(), std::vector<short2>{{300, -4}, {-297, 8}});
  Buffer<nv_bfloat16> powers(device(), 2);
  Pipeline<stagefft::Complex<std::int16_t>, BFloat16>(device(), pair, {Fft{}, Power{}})
      .execute(shorts.data(), powers.data());
  EXPECT_EQ(static_cast<float>(powers.to_host()[0]), 25);
}
#endif

}  // namespace
}  // namespace stagefft::test
