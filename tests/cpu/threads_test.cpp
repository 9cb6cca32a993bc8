#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <complex>
#include <cstdint>
#include <string>

#include <stagefft/stagefft.hpp>

#include "reference/layout.hpp"
#include "tests/support/check.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/random.hpp"

namespace stagefft::test {
namespace {

using testing::HasSubstr;

/// A plan takes its thread count from OpenMP's setting when it is made.
class CpuThreads : public testing::Test {
 protected:
  void TearDown() override { omp_set_num_threads(original_); }

  static Plan<std::complex<float>> plan(const Problem& problem, int threads) {
    omp_set_num_threads(threads);
    return {Device::cpu(), problem};
  }

 private:
  int original_ = omp_get_max_threads();
};

TEST_F(CpuThreads, DoNotChangeTheBits) {
  // One pass, four steps with a transform for each thread, and four steps shared by the threads.
  for (const Problem& problem : {Problem{.shape = {1001, 64}}, Problem{.shape = {17, 4096}},
                                 Problem{.shape = {2, 1 << 17}}}) {
    const Values<float> input = noise<float>(reference::Layout::input(problem).size(), 1);
    const auto solve_on = [&](int threads, Placement placement) {
      EXPECT_THAT(plan(problem, threads).describe(),
                  HasSubstr("on " + std::to_string(threads) + " thread"));
      return solve(Device::cpu(), problem, placement, planned<float>(Device::cpu(), problem),
                   input);
    };
    const Values<float> serial = solve_on(1, Placement::out_of_place);
    EXPECT_TRUE(same_bits(solve_on(3, Placement::out_of_place), serial)) << describe(problem);
    EXPECT_TRUE(same_bits(solve_on(3, Placement::in_place), serial)) << describe(problem);
  }
}

TEST_F(CpuThreads, LeaveSmallJobsToOne) {
  EXPECT_THAT(plan({.shape = {8, 1024}}, 8).describe(), HasSubstr("on 1 thread"));
}

TEST_F(CpuThreads, BoundTheWorkspaceAtAnyBatchCount) {
  for (const std::int64_t length : {64, 4096, 1 << 20}) {
    EXPECT_EQ(plan({.shape = {1 << 12, length}}, 4).workspace_bytes(),
              plan({.shape = {1 << 24, length}}, 4).workspace_bytes());
  }
}

}  // namespace
}  // namespace stagefft::test
