// A Pipeline that cannot work throws an Error that names the operation, its value and the rule.

#include <array>
#include <cmath>
#include <span>

#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

using Complex32 = std::complex<float>;
using Operations = std::vector<Operation>;
using Phrases = std::vector<std::string>;

template <class In = Complex32, class Out = In, class Parameters = void>
testing::AssertionResult is_refused(const Operations& operations, const Phrases& phrases,
                                    const Problem& problem = {.shape = {3, 64}},
                                    const Device& device = Device::cpu()) {
  return refuses([&] { Pipeline<In, Out, Parameters>(device, problem, operations); }, phrases);
}

/// Has room for any shape here.
template <class Type = float>
Operand array(const std::vector<std::int64_t>& shape,
              const std::vector<std::int64_t>& strides = {}) {
  static const std::array<Type, 1024> memory{};
  return {memory.data(), shape, strides};
}

TEST(PipelineRefusal, OperationsOutOfOrder) {
  const Multiply multiply{array({64})};
  const Convolve convolve{array({3})};
  const Pad pad{{64}};
  const Crop crop{{64}};
  EXPECT_TRUE(is_refused({}, {"no transform", "Fft, Dct, Dst, Convolve"}));
  EXPECT_TRUE(is_refused({multiply, Power{}}, {"no transform"}));
  EXPECT_TRUE(is_refused({crop, Fft{}}, {"operations[0] (Crop) cannot come first", "order"}));
  EXPECT_TRUE(is_refused(
      {pad, multiply, Fft{}},
      {"operations[1] (Multiply) cannot come after operations[0] (Pad)", "Put it before the Pad"}));
  EXPECT_TRUE(is_refused({pad, pad, Fft{}}, {"operations[1] (Pad) cannot come after"}));
  EXPECT_TRUE(is_refused({Fft{}, pad}, {"(Pad) cannot come after operations[0] (Fft)"}));
  EXPECT_TRUE(is_refused({Fft{}, convolve}, {"(Convolve) cannot come after", "has one transform"}));
  EXPECT_TRUE(is_refused({Shift{}, convolve}, {"(Convolve) cannot come after", "(Shift)"}));
  EXPECT_TRUE(is_refused({convolve, Shift{}}, {"(Shift) cannot come after", "(Convolve)"}));
  EXPECT_TRUE(is_refused({Fft{}, crop, Shift{}}, {"(Shift) cannot come after", "(Crop)"}));
  EXPECT_TRUE(is_refused({Fft{}, multiply, crop}, {"(Crop) cannot come after", "(Multiply)"}));
  EXPECT_TRUE(is_refused({multiply, Frames{0, 1, 66}, Fft{}}, {"Frames comes first"}));
  EXPECT_TRUE(is_refused({Fft{}, Sum{0}, Sum{0}}, {"operations[2] (Sum) cannot come after"}));
}

TEST(PipelineRefusal, TooManyOperationsOrParameters) {
  Operations operations(max_operations, Multiply{array({64})});
  operations.emplace_back(Fft{});
  EXPECT_TRUE(is_refused(operations, {"17 entries", "most is 16"}));
  EXPECT_TRUE((is_refused<Complex32, Complex32, std::array<char, max_parameter_bytes + 1>>(
      {Fft{}}, {"Parameters has 1025 bytes", "most is 1024"})));
}

// Pipeline refuses these as it compiles. The core must refuse them too, for callers that choose
// their types at run time.
TEST(PipelineRefusal, TypesThatAreChosenAtRunTime) {
  const auto refuses_types = [](Scalar in, Scalar out, const Phrases& phrases) {
    return refuses(
        [&] { detail::UntypedPlan(Device::cpu(), {{in}, {out}}, {.shape = {8}}, {Fft{}}, {}); },
        phrases);
  };
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  const auto unknown = static_cast<Scalar>(99);
  EXPECT_FALSE(refuses_types(Scalar::int8, Scalar::fp16, {}));
  EXPECT_TRUE(
      refuses_types(Scalar::fp32, Scalar::uint8, {"Out is complex uint8", "floating-point"}));
  EXPECT_TRUE(refuses_types(Scalar::fp32, Scalar::int4, {"Out is complex int4"}));
  EXPECT_TRUE(refuses_types(Scalar::fp64, Scalar::fp32, {"In is complex fp64", "or neither"}));
  EXPECT_TRUE(refuses_types(Scalar::fp16, Scalar::fp64, {"Out is complex fp64", "or neither"}));
  EXPECT_TRUE(refuses_types(unknown, Scalar::fp32, {"In has the Scalar 99"}));
  EXPECT_TRUE(refuses_types(Scalar::fp32, unknown, {"Out has the Scalar 99"}));
  Operand window = array({64});
  window.type.scalar = unknown;
  EXPECT_TRUE(is_refused({Multiply{window}, Fft{}}, {"(Multiply) has the Scalar 99"}));
  window.type.scalar = Scalar::int4;
  EXPECT_TRUE(is_refused({Add{window}, Fft{}}, {"(Add) is real int4", "must be complex"}));
}

TEST(PipelineRefusal, ImpossibleLogarithms) {
  EXPECT_TRUE(is_refused({Fft{}, Log{}}, {"(Log) gets complex values", "Power or Magnitude"}));
  EXPECT_TRUE(is_refused<float>({Fft{}, Power{}, Log{-1}}, {"floor is -1", "negative"}));
  EXPECT_TRUE(is_refused<float>({Fft{}, Power{}, Log{1e-60}}, {"floor is 1e-60", "fp32"}));
  EXPECT_TRUE(is_refused<float>({Fft{}, Power{}, Log{1, HUGE_VAL}}, {"factor is inf"}));
}

TEST(PipelineRefusal, MismatchedTypes) {
  EXPECT_TRUE(is_refused({Fft{}, Power{}}, {"Out is complex fp32", "give real values"}));
  EXPECT_TRUE((is_refused<float, Half>({Fft{}}, {"Out is real fp16", "give complex values"})));
  EXPECT_TRUE(is_refused<float>({Convolve{array<Complex32>({3})}}, {"give complex values"}));
  EXPECT_TRUE((is_refused<float, Complex32>({Convolve{array({3})}}, {"give real values"})));
  EXPECT_TRUE(is_refused({Multiply{array<double>({64})}, Fft{}},
                         {"operations[0] (Multiply)", "real fp64", "computes in fp32"}));
  EXPECT_TRUE(is_refused<double>({Fft{}, Multiply{array<std::int8_t>({1})}},
                                 {"operations[1] (Multiply)", "real int8", "computes in fp64"}));
}

TEST(PipelineRefusal, WrongDirectionsAndScales) {
  EXPECT_TRUE((is_refused<Complex32, float>({Fft{}}, {"Direction::inverse", "needs Power"})));
  const Problem inverse{.shape = {3, 64}, .direction = Direction::inverse};
  EXPECT_TRUE(is_refused({Convolve{array({3})}}, {"(Convolve) needs Direction::forward"}, inverse));
  EXPECT_TRUE(is_refused<float>({Fft{}, Power{}}, {"needs Direction::forward"}, inverse));
  EXPECT_TRUE((is_refused<Complex32, float>({Fft{}}, {"needs Direction::inverse"})));
  EXPECT_TRUE(is_refused<Complex<Half>>({Fft{}}, {"scale is 1e+60", "fp32"},
                                        {.shape = {64}, .scale = 1e60}));
}

TEST(PipelineRefusal, ArraysThatDoNotBroadcast) {
  const auto by = [](const Operand& operand) { return Operations{Multiply{operand}, Fft{}}; };
  EXPECT_TRUE(is_refused(by(array({63})), {"(Multiply)", "{63}", "broadcast to {3, 64}"}));
  EXPECT_TRUE(is_refused(by(array({3})), {"shape {3}", "counted from the last"}));
  EXPECT_TRUE(is_refused(by(array({2, 64})), {"shape {2, 64}"}));
  EXPECT_TRUE(is_refused(by(array({1, 3, 64})), {"shape {1, 3, 64}"}));
  EXPECT_TRUE(is_refused(by(array({-64})), {"shape {-64}"}));
  EXPECT_TRUE(is_refused(by(array({64}, {1, 1})), {"(Multiply) strides is {1, 1}", "one stride"}));
  EXPECT_TRUE(is_refused(by(array({64}, {1L << 60})), {"(Multiply) strides", "overflows"}));
  EXPECT_TRUE(is_refused({Multiply{array({64})}, Pad{{40}}, Fft{}}, {"broadcast to {3, 40}"}));
  EXPECT_TRUE(is_refused({Fft{}, Crop{{9}}, Multiply{array({64})}}, {"broadcast to {3, 9}"}));
  EXPECT_TRUE((is_refused<float, Complex32>({Fft{}, Multiply{array({64})}}, {"to {3, 33}"})));

  EXPECT_TRUE(is_refused({Convolve{array({65})}}, {"(Convolve)", "{65}", "anything between"}));
  EXPECT_TRUE(is_refused({Convolve{array({0})}}, {"shape {0}"}));
  EXPECT_TRUE(is_refused({Correlate{array({2, 9})}}, {"(Correlate)", "shape {2, 9}"}));

  const std::vector<float> few(100);
  EXPECT_TRUE(is_refused(by({few, {3, 64}}), {"100 elements", "{3, 64} needs 192"}));
}

TEST(PipelineRefusal, ImpossibleLengths) {
  EXPECT_TRUE(is_refused({Pad{{65}}, Fft{}}, {"(Pad) has a length of 65", "axis 1", "64 points"}));
  EXPECT_TRUE(is_refused({Pad{{0}}, Fft{}}, {"length of 0"}));
  EXPECT_TRUE(is_refused({Pad{{3, 9}}, Fft{}}, {"lengths {3, 9}", "needs 1"}));
  EXPECT_TRUE(is_refused({Fft{}, Crop{}}, {"(Crop) has lengths {}", "needs 1"}));
  EXPECT_TRUE(is_refused({Fft{}, Crop{{-1}}}, {"length of -1"}));
  EXPECT_TRUE(is_refused({Fft{}, Crop{{60}, {5}}}, {"length of 60 from index 5"}));
  EXPECT_TRUE(is_refused({Fft{}, Crop{{1}, {-65}}}, {"from index -65"}));
  EXPECT_TRUE((is_refused<float, Complex32>({Fft{}, Crop{{2}, {-1}}}, {"does not wrap"})));
  EXPECT_TRUE(is_refused({Pad{{60}, {5}}, Fft{}}, {"(Pad) has a length of 60 from index 5"}));
  EXPECT_TRUE(is_refused({Fft{}, Crop{{1}, {INT64_MAX}}}, {"from index 9223372036854775807"}));
  EXPECT_TRUE(is_refused({Fft{}, Crop{{1}, {0, 0}}}, {"first {0, 0}", "needs 1"}));
  EXPECT_TRUE((is_refused<float, Complex32>({Fft{}, Crop{{34}}}, {"length of 34", "33 points"})));
  EXPECT_TRUE(is_refused({Fft{}, Crop{{9}}}, {"out_strides {8, 1} do not nest"},
                         {.shape = {3, 64}, .out_strides = {8, 1}}));
}

TEST(PipelineRefusal, SumsOverNoBatchAxis) {
  for (const int axis : {-1, 1, 2}) {
    EXPECT_TRUE(is_refused({Fft{}, Sum{axis}}, {"(Sum) has axis " + std::to_string(axis),
                                                "batch axis of shape {3, 64}"}));
  }
  EXPECT_TRUE(is_refused({Fft{}, Sum{0}}, {"no terms", "shape[0] is 0"}, {.shape = {0, 64}}));
}

TEST(PipelineRefusal, ImpossibleFrames) {
  const auto framed = [](const Frames& frames) { return Operations{frames, Fft{}}; };
  EXPECT_TRUE(is_refused(framed({1, 16, 100}), {"(Frames) has axis 1", "batch axis"}));
  EXPECT_TRUE(is_refused(framed({0, 0, 100}), {"(Frames) has hop 0", "from 1 to 2^56"}));
  EXPECT_TRUE(is_refused(framed({0, 16, 0}), {"has length 0"}));
  EXPECT_TRUE(is_refused(framed({0, 16, 100, INT64_MIN}), {"has first -9223372036854775808"}));
  EXPECT_TRUE(is_refused(framed({0, 1L << 55, 100}), {"(Frames) overflows"}));
  EXPECT_TRUE(is_refused(framed({0, 1L << 40, 2}), {"in_strides", "overflows"},
                         {.shape = {3, 64}, .in_strides = {0, 1L << 40}}));
  EXPECT_TRUE(is_refused(framed({0, 16, 32, -32, Edges::reflect}),
                         {"-32 to 63", "only -31 to 62", "Edges::zeros"}));
  EXPECT_TRUE(is_refused(framed({0, 16, 100}), {"one transformed axis"},
                         {.shape = {3, 4, 64}, .axes = {1, 2}}));
  EXPECT_TRUE(is_refused({Fft{}, OverlapAdd{0, -1, 100}}, {"(OverlapAdd) has hop -1"}));
  EXPECT_TRUE(is_refused({Fft{}, OverlapAdd{0, 1, 100}}, {"no terms"}, {.shape = {0, 64}}));
}

TEST(PipelineRefusal, ImpossibleCosineTransforms) {
  EXPECT_TRUE(is_refused({Dct{2}}, {"(Dct) needs real data", "last batch axis of size 2"}));
  EXPECT_TRUE(is_refused<float>({Dst{5}}, {"(Dst) has type 5", "from 1 to 4"}));
  EXPECT_TRUE(is_refused<float>({Dct{1}}, {"shape[0] is 1", "at least 2"}, {.shape = {1}}));
  EXPECT_TRUE(is_refused<float>({Dct{2}}, {"below 2^29"}, {.shape = {1 << 29}}));
  EXPECT_TRUE(is_refused<float>({Dct{2}}, {"(Dct) needs Direction::forward"},
                                {.shape = {8}, .direction = Direction::inverse}));
  EXPECT_TRUE(is_refused<float>({Dct{2}, Sum{0}}, {"Put the Sum before it"},
                                {.shape = {3, 4, 4}, .axes = {1, 2}}));
}

DEVICE_TEST(PipelineOperands, AreRefusedIfNullOrMisaligned, everywhere(once())) {
  const Buffer<float> memory(device(), 100);
  const auto* const odd =
      reinterpret_cast<const float*>(reinterpret_cast<const char*>(memory.data()) + 1);
  const auto refused = [&](const Operations& operations, const Phrases& phrases) {
    return is_refused(operations, phrases, {.shape = {3, 64}}, device());
  };
  const Operand null(static_cast<const float*>(nullptr), {64});
  EXPECT_TRUE(refused({Fft{}, Multiply{null}}, {"array of operations[1] (Multiply) is a null"}));
  EXPECT_TRUE(refused({Convolve{null}}, {"array of operations[0] (Convolve) is a null"}));
  EXPECT_TRUE(refused({Multiply{{odd, {64}}}, Fft{}}, {"(Multiply)", "aligned to 4 bytes"}));
  EXPECT_TRUE(refused({Convolve{{odd, {64}}}}, {"(Convolve)", "aligned to 4 bytes"}));
  if (target() != Target::cuda) return;
  const std::vector<float> pageable(64);
  EXPECT_TRUE(refused({Multiply{pageable}, Fft{}}, {"(Multiply)", "pageable host memory"}));
}

DEVICE_TEST(PipelineOperands, AreRefusedIfTheDeviceCannotHoldTheTaps,
            {.cpu = once(), .emulated = once()}) {
  EXPECT_TRUE(is_refused({Convolve{array({2}, {1L << 50})}}, {"cannot allocate"},
                         {.shape = {3, 64}}, device()));
}

DEVICE_TEST(PipelineArguments, AreRefusedBeforeAnythingIsWritten,
            {.cpu = once(), .emulated = once()}) {
  const std::vector<Complex32> ones(1 << 20, 1);
  Buffer<Complex32> memory(device(), ones);
  Complex32* const data = memory.data();
  auto* const parts = reinterpret_cast<float*>(data);
  const Problem rows{.shape = {3, 64}};

  const Pipeline<Complex32, float> power(device(), rows, {Fft{}, Power{}});
  EXPECT_TRUE(refuses([&] { power.execute(data, parts); },
                      {"in == out", "complex fp32 into real fp32", "two arrays"}));
  EXPECT_TRUE(refuses([&] { power.execute(data, parts + 383); }, {"overlap"}));
  const Pipeline<Complex32> sum(device(), rows, {Fft{}, Sum{0}});
  EXPECT_TRUE(refuses([&] { sum.execute(data, data); }, {"(Sum) needs an output of its own"}));
  const Pipeline<Complex32> pad(device(), rows, {Pad{{40}}, Fft{}});
  EXPECT_TRUE(refuses([&] { pad.execute(data, data); }, {"in place they must be equal"}));
  const Pipeline<float, Complex32> crop(device(), rows, {Fft{}, Crop{{32}}});
  EXPECT_TRUE(refuses([&] { crop.execute(parts, data); }, {"padded or cropped needs two arrays"}));

  constexpr std::int64_t length = 1 << 17;
  const Pipeline<Complex32> weigh(device(), {.shape = {length}},
                                  {Fft{}, Crop{{64}}, Multiply{{data + (2 * length), {64}}}});
  EXPECT_TRUE(refuses([&] { weigh.execute(data, data + (2 * length) + 63); },
                      {"out overlaps the array of operations[2] (Multiply)"}));
  const std::span over(reinterpret_cast<std::byte*>(data + (2 * length)), weigh.workspace_bytes());
  EXPECT_TRUE(refuses([&] { weigh.execute(data, data + length, {.workspace = over}); },
                      {"workspace overlaps the array of operations[2] (Multiply)"}));
  EXPECT_TRUE(memory.to_host() == ones);
}

Function identity() {
  return {"float2 apply(float2 value, long long, long long) { return value; }"};
}

TEST(PipelineRefusal, FunctionsOnTheCpu) {
  EXPECT_TRUE(is_refused({identity(), Fft{}}, {"operations[0] (Function)", "needs a GPU"}));
  EXPECT_TRUE(is_refused({Fft{}, identity()}, {"operations[1] (Function)", "needs a GPU"}));
  EXPECT_TRUE(is_refused({Fft{}, identity()}, {"needs a GPU"}, {.shape = {0, 64}}));
}

TEST(PipelineRefusal, SourceWithAZeroByte) {
  EXPECT_TRUE(is_refused({Function{identity().source + '\0'}, Fft{}}, {"(Function)", "zero byte"}));
}

DEVICE_TEST(Functions, ThatDoNotCompileAreRefused, {.cuda = once()}) {
  const Problem rows{.shape = {3, 64}};
  const Function misspelt{
      "float2 apply(float2 value, long long, long long) {\n"
      "  value.x *= 2;\n"
      "  return valeu;\n"
      "}\n"};
  EXPECT_TRUE(is_refused({Fft{}, misspelt}, {"operations[1] (Function)(3): error", "valeu"}, rows,
                         device()));
  EXPECT_TRUE(is_refused({Function{}, Fft{}}, {"apply"}, rows, device()));
  const Function wide{"float2 apply(float2 value, long long, long long, double) { return value; }"};
  EXPECT_TRUE(
      (is_refused<Complex32, Complex32, float>({wide, Fft{}}, {"arameters"}, rows, device())));
  EXPECT_NO_THROW(Pipeline<Complex32>(device(), rows, {identity(), Fft{}}));
}

}  // namespace
}  // namespace stagefft::test
