// Vector loops on each instruction set, at the ends of their rows, their arrays and their ranges.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <stagefft/stagefft.hpp>

#include "plans/problem/validate.hpp"
#include "tests/cpu/cpu_target.hpp"
#include "tests/support/check.hpp"
#include "tests/support/pipelines/pipeline_check.hpp"
#include "tests/support/pipelines/values.hpp"

namespace stagefft::test {
namespace {

TEST_P(CpuTarget, RunsRandomPipelines) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const PipelineLimits limits{.problem = {.max_stages = 8,
                                            .max_axes = 2,
                                            .max_batch_axes = 2,
                                            .max_points = 1 << 11,
                                            .any_lengths = true},
                                .fp64 = seed % 4 == 0};
    EXPECT_TRUE(matches_unfused(Device::cpu(), random_pipeline(seed, limits)));
  }
}

TEST_P(CpuTarget, GathersAndScattersAtEverySmallStride) {
  for (const ElementType type : {ElementType{}, real_of(Scalar::fp32), real_of(Scalar::fp64)}) {
    for (const std::int64_t stride : {-3, -2, -1, 1, 2, 3, 4, 5}) {
      for (const std::int64_t length : {3, 9, 37}) {
        const Problem problem{
            .shape = {2, length}, .in_strides = {200, stride}, .out_strides = {200, stride}};
        const Step transform = type.complex ? Step{Fft{}} : Step{Dct{stride % 2 == 0 ? 2 : 3}};
        EXPECT_TRUE(matches_unfused(Device::cpu(),
                                    {type, type, problem, {Conjugate{}, transform, Conjugate{}}}));
      }
    }
  }
}

/// Zeros between two pages that no access may touch.
class FencedMemory {
 public:
  FencedMemory()
      : pages_(static_cast<std::byte*>(
            mmap(nullptr, 3 * part, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    EXPECT_EQ(mprotect(pages_ + part, part, PROT_READ | PROT_WRITE), 0);
  }
  FencedMemory(const FencedMemory&) = delete;
  FencedMemory& operator=(const FencedMemory&) = delete;
  ~FencedMemory() { munmap(pages_, 3 * part); }

  /// The pointer of an array that touches the upper fence, or else the lower one.
  [[nodiscard]] std::byte* array(plans::Extent extent, bool upper) const {
    return upper ? pages_ + (2 * part) - extent.end : pages_ + part - extent.begin;
  }

 private:
  static constexpr std::size_t part = 1 << 18;
  std::byte* pages_;
};

// An access outside an array ends the process.
TEST_P(CpuTarget, ReadsNothingOutsideItsArrays) {
  const FencedMemory input;
  const FencedMemory output;
  const auto run = [&](detail::Signature types, const Problem& problem,
                       const std::vector<Operation>& operations) {
    const plans::Transform transform = plans::validate(problem, types, operations);
    const detail::UntypedPlan plan(Device::cpu(), types, problem, operations, {});
    for (const bool upper : {false, true}) {
      EXPECT_NO_THROW(plan.execute(input.array(transform.extent(plans::Side::in), upper),
                                   output.array(transform.extent(plans::Side::out), upper), {}));
    }
  };
  for (const std::int64_t length : {2, 5, 12, 14, 20, 30, 35, 64, 100, 200}) {
    for (const std::int64_t count : {1, 2, 3, 4, 5, 9, 19}) {
      for (const Problem& problem : {Problem{.shape = {count, length}},
                                     {.shape = {length, count}, .axes = {0}},
                                     {.shape = {count, length}, .in_strides = {2 * length, -2}}}) {
        for (const Kind kind : all_kinds) {
          run(plans::signature_of(Precision::fp32, kind), directed(problem, kind), {Fft{}});
          run(plans::signature_of(Precision::fp64, kind), directed(problem, kind), {Fft{}});
        }
        run({{}, real_of(Scalar::fp32)}, problem, {Conjugate{}, Fft{}, Magnitude{}});
        run({real_of(Scalar::fp32), real_of(Scalar::fp32)}, problem, {Dct{2}});
      }
    }
  }
}

template <class Real>
void expect_right_over_the_whole_range() {
  using Limits = std::numeric_limits<Real>;
  std::vector<std::complex<Real>> values{0, Limits::infinity()};
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent;
       ++exponent)
    values.emplace_back(std::ldexp(Real{1}, exponent), -std::ldexp(Real{0.7F}, exponent));
  const auto through = [&](const std::vector<Operation>& operations) {
    return results_of<Real>(Device::cpu(), {.shape = {std::ssize(values), 1}}, operations, values);
  };
  const std::vector<Real> magnitudes = through({Fft{}, Magnitude{}});
  const std::vector<Real> logarithms = through({Fft{}, Magnitude{}, Log{}});
  for (std::size_t each = 0; each < values.size(); ++each) {
    for (const auto& [found, expected] :
         {std::pair(magnitudes[each], std::abs(values[each])),
          std::pair(logarithms[each], std::log(magnitudes[each]))}) {
      const Real allowed = (2 * Limits::epsilon() * std::abs(expected)) + Limits::denorm_min();
      EXPECT_TRUE(found == expected ||
                  (std::isfinite(expected) && std::abs(found - expected) <= allowed))
          << found << " for " << expected << ", from " << values[each];
    }
  }
}

TEST_P(CpuTarget, TakesMagnitudesAndLogarithmsOfAnySize) {
  expect_right_over_the_whole_range<float>();
  expect_right_over_the_whole_range<double>();
}

}  // namespace
}  // namespace stagefft::test
