// What only the CPU promises of a pipeline. tests/api checks what the operations compute.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "tests/support/check.hpp"
#include "tests/support/random.hpp"

namespace stagefft::test {
namespace {

using testing::HasSubstr;
using Single = std::complex<float>;

class CpuPipelines : public testing::Test {
 protected:
  template <class In, class Out>
  static Pipeline<In, Out> plan(const Problem& problem, const std::vector<Operation>& operations,
                                int threads) {
    return {Device::cpu(), problem, operations, {.threads = threads}};
  }

  /// Three threads take part, and in a workspace full of NaN their results are bit-identical to one
  /// thread's.
  template <class In, class Out = In>
  static void expect_same_bits(const Problem& problem, const std::vector<Operation>& operations) {
    SCOPED_TRACE(describe(problem));
    const auto size = static_cast<std::size_t>(std::reduce(
        problem.shape.begin(), problem.shape.end(), std::int64_t{1}, std::multiplies{}));
    const auto input = noise<decltype(std::real(In{}))>(size, 1);
    const auto* in = reinterpret_cast<const In*>(input.data());

    std::vector<Out> serial(size);
    plan<In, Out>(problem, operations, 1).execute(in, serial.data());
    EXPECT_NE(serial[0], Out{});

    const auto pipeline = plan<In, Out>(problem, operations, 3);
    EXPECT_THAT(pipeline.describe(), HasSubstr("at a time, on 3 threads"));
    std::vector<std::byte> workspace(pipeline.workspace_bytes(), std::byte{0xff});
    std::vector<Out> parallel(size);
    pipeline.execute(in, parallel.data(), {.workspace = workspace});
    EXPECT_EQ(std::memcmp(parallel.data(), serial.data(), size * sizeof(Out)), 0);
  }
};

TEST_F(CpuPipelines, HaveTheSameBitsOnAnyThreads) {
  const Values<float> taps = noise<float>(50, 2);
  const std::vector<float> real_taps{1, -2, 3};
  // Chunks for each thread, and chunks that the threads share.
  expect_same_bits<Single>({.shape = {1001, 64}}, {Pad{{50}}, Convolve{taps}});
  expect_same_bits<Single>({.shape = {256, 601}, .axes = {0}}, {Fft{}, Shift{}});
  expect_same_bits<float>({.shape = {2, 1 << 18}}, {Correlate{real_taps}, Crop{{99999}}});
  expect_same_bits<Single>({.shape = {512, 256}, .axes = {0, 1}}, {Fft{}, Shift{}});
}

TEST_F(CpuPipelines, SumInTheSameOrderOnAnyThreads) {
  // In fp32, the last rounding would hide a change in the order of additions made in fp64.
  using Double = std::complex<double>;
  for (const auto& [problem, axis] : {
           std::pair{Problem{.shape = {3001, 64}}, 0},                  // slices of one result
           std::pair{Problem{.shape = {99, 1024, 2}, .axes = {1}}, 0},  // and of two
           std::pair{Problem{.shape = {70, 3, 1024}}, 1},               // whole sums
           std::pair{Problem{.shape = {1 << 17, 3}, .axes = {0}}, 1},   // shared chunks
       }) {
    expect_same_bits<Double, double>(problem, {Fft{}, Power{}, Sum{axis}});
  }
}

TEST_F(CpuPipelines, RoundASumOnce) {
  // The total is just over a tie between two values of fp16, and in fp32 it is that tie.
  const std::array terms{Single(1), Single(0x1p-11F), Single(0x1p-30F)};
  Complex<Half> total{};
  plan<Single, Complex<Half>>({.shape = {3, 1}}, {Fft{}, Sum{0}}, 1).execute(terms.data(), &total);
  EXPECT_EQ(static_cast<float>(total.x), 1 + 0x1p-10F);
}

TEST_F(CpuPipelines, BoundTheWorkspaceAtAnyBatchCount) {
  for (const std::int64_t length : {4, 1024, 1 << 16, 1 << 20}) {
    const auto bytes = [&](std::int64_t rows, std::int64_t terms) {
      return plan<Single, float>({.shape = {rows, terms, length}}, {Fft{}, Power{}, Sum{1}}, 4)
          .workspace_bytes();
    };
    EXPECT_EQ(bytes(1 << 20, 1), bytes(1 << 30, 1)) << length;
    EXPECT_EQ(bytes(1 << 20, 5), bytes(1 << 30, 5)) << length;
    EXPECT_EQ(bytes(1, 1 << 20), bytes(1, 1 << 30)) << length;
  }
}

// Rows this short take one pass at any vector width.
TEST_F(CpuPipelines, DescribeEachStep) {
  const std::vector<float> weights(50, 1);
  EXPECT_THAT((plan<std::int16_t, float>(
                   {.shape = {2048, 64}},
                   {Multiply{weights}, Pad{{50}}, Convolve{weights}, Crop{{9}}, Power{}, Sum{0}}, 2)
                   .describe()),
              testing::ContainsRegex(
                  "\n  gather: real int16, multiply, pad, 512 at a time, on 2 threads\n"
                  "  pass 1: 64-point real lines[^\n]*\n"
                  "  product with the filter's spectrum, and back:\n"
                  "  pass 1: 64-point real lines[^\n]*\n"
                  "  scatter: crop, power, sum 2048 terms in fp64, in 4 slices, real fp32\n$"));
}

TEST_F(CpuPipelines, RefuseAFunction) {
  const Function same{"float2 apply(float2 value, long long, long long) { return value; }"};
  const auto refuses = [](const std::vector<Operation>& operations, const std::string& name) {
    EXPECT_THAT(([&] { plan<Single, Single>({.shape = {64}}, operations, 1); }),
                testing::ThrowsMessage<Error>(HasSubstr(name + " is CUDA source and needs a GPU")));
  };
  refuses({same, Fft{}}, "operations[0] (Function)");
  refuses({Fft{}, Shift{}, same}, "operations[2] (Function)");
}

}  // namespace
}  // namespace stagefft::test
