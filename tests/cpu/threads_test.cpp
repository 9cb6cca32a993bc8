#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <cstdint>
#include <string>

#include <stagefft/stagefft.hpp>

#include "reference/layout.hpp"
#include "tests/support/check.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/random.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

using testing::HasSubstr;

class CpuThreads : public testing::Test {
 protected:
  static detail::UntypedPlan plan(const Problem& problem, int threads, Kind kind = Kind::complex) {
    return plan_of<float>(Device::cpu(), problem, kind, {.threads = threads});
  }

  /// On 3 threads, out of place and in place, the results are bit-identical to 1 thread's, which
  /// are right.
  static void expect_same_bits(const Problem& dense, Kind kind, bool rows = true) {
    const Problem problem = rows ? padded(directed(dense, kind), kind) : directed(dense, kind);
    SCOPED_TRACE(describe(problem, kind));
    const Values<float> input = noise<float>(reference::Layout::input(problem, kind), 1);
    const auto solve_on = [&](int threads, Placement placement) {
      EXPECT_THAT(plan(problem, threads, kind).describe(),
                  HasSubstr("on " + std::to_string(threads) + " thread"));
      return solve(Device::cpu(), problem, placement,
                   planned<float>(Device::cpu(), problem, kind, {.threads = threads}), input);
    };
    const Values<float> serial = solve_on(1, Placement::out_of_place);
    EXPECT_TRUE(is_transform_of(serial, input, problem, kind));
    EXPECT_TRUE(same_bits(solve_on(3, Placement::out_of_place), serial));
    if (!rows && kind != Kind::complex) return;
    EXPECT_TRUE(same_bits(solve_on(3, Placement::in_place), serial));
  }
};

TEST_F(CpuThreads, DoNotChangeTheBits) {
  for (const Kind kind : all_kinds) {
    // One pass, four steps with a transform for each thread, and four steps shared by the threads.
    expect_same_bits({.shape = {1001, 128}}, kind);
    expect_same_bits({.shape = {33, 4096}}, kind);
    expect_same_bits({.shape = {2, 1 << 18}}, kind);
    // Columns in one pass, and if they are complex in two.
    expect_same_bits({.shape = {256, 2051}, .axes = {0}}, kind, false);
    expect_same_bits({.shape = {1 << 14, 80}, .axes = {0}}, kind, false);
  }
}

TEST_F(CpuThreads, DoNotChangeTheBitsOfManyAxes) {
  for (const Kind kind : all_kinds) {
    // Chunks for each thread, chunks shared by the threads, and a long axis among short ones.
    expect_same_bits({.shape = {101, 4, 16, 16}, .axes = {1, 2, 3}}, kind);
    expect_same_bits({.shape = {2, 64, 64, 64}, .axes = {1, 2, 3}}, kind);
    expect_same_bits({.shape = {2, 1 << 17, 2}, .axes = {0, 1, 2}}, kind);
  }
}

TEST_F(CpuThreads, FollowOpenMpByDefault) {
  const int original = omp_get_max_threads();
  omp_set_num_threads(5);
  EXPECT_THAT(plan({.shape = {1024, 1024}}, 0).describe(), HasSubstr("on 5 threads"));
  EXPECT_THAT(plan({.shape = {1024, 1024}}, 2).describe(), HasSubstr("on 2 threads"));
  omp_set_num_threads(original);
}

TEST_F(CpuThreads, AreRefusedOutsideTheirRange) {
  for (const int threads : {-1, max_threads + 1}) {
    EXPECT_THAT([&] { plan({.shape = {8}}, threads); },
                testing::ThrowsMessage<Error>(HasSubstr("threads is " + std::to_string(threads))));
  }
}

TEST_F(CpuThreads, ShareOutABatchOfChannelsWithoutPartingThem) {
  EXPECT_THAT(plan({.shape = {1024, 64, 8}, .axes = {1}}, 2).describe(),
              testing::ContainsRegex("pass 1: [^\n]* at a time side by side, on 2 threads\n$"));
  for (const Kind kind : all_kinds) {
    expect_same_bits({.shape = {301, 64, 7}, .axes = {1}}, kind, false);
    expect_same_bits({.shape = {41, 32, 32, 5}, .axes = {1, 2}}, kind, false);
  }
}

TEST_F(CpuThreads, LeaveSmallJobsToOne) {
  EXPECT_THAT(plan({.shape = {8, 1024}}, 8).describe(), HasSubstr("on 1 thread"));
}

TEST_F(CpuThreads, AreDescribedForEachPass) {
  const Problem image{.shape = {16, 8192}, .axes = {0, 1}, .direction = Direction::inverse};
  EXPECT_THAT(
      plan(image, 2, Kind::complex_to_real).describe(),
      testing::ContainsRegex("pass 1: 16-point lines, radix 16, [^\n]* side by side, on 2 threads\n"
                             "  pass 2: 16-point lines[^\n]* Nyquist plane only, on 1 thread\n"
                             "  pass 3: real fix-up, on 2 threads\n"
                             "  pass 4: [^\n]* within a transform, on 2 threads\n"
                             "  pass 5: [^\n]* within a transform, on 2 threads\n$"));
}

TEST_F(CpuThreads, BoundTheWorkspaceAtAnyBatchCount) {
  for (const Kind kind : all_kinds) {
    for (Problem problem :
         {Problem{.shape = {0, 64}}, Problem{.shape = {0, 4096}}, Problem{.shape = {0, 1 << 20}},
          Problem{.shape = {0, 8, 8, 8}, .axes = {1, 2, 3}},
          Problem{.shape = {0, 256, 256, 256}, .axes = {1, 2, 3}}}) {
      const auto bytes = [&](std::int64_t count) {
        problem.shape[0] = count;
        return plan(directed(problem, kind), 4, kind).workspace_bytes();
      };
      EXPECT_EQ(bytes(1 << 12), bytes(1 << 24)) << describe(problem, kind);
    }
    for (const std::int64_t length : {64, 1 << 16}) {
      const auto bytes = [&](std::int64_t columns) {
        return plan(directed({.shape = {length, columns}, .axes = {0}}, kind), 4, kind)
            .workspace_bytes();
      };
      EXPECT_EQ(bytes(1 << 12), bytes(1 << 24)) << length << " rows";
    }
  }
}

}  // namespace
}  // namespace stagefft::test
