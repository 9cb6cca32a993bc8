// Problems, valid or not, made of extreme sizes and strides. Each is refused with an Error, or gets
// a plan on the CPU and a schedule for a GPU. Those that fit in memory must also be right.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <limits>
#include <random>

#include "tests/support/check.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::plans {
namespace {

Problem extreme_problem(std::mt19937& random) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  constexpr auto extremes = std::to_array<std::int64_t>(
      {0, -1, 3, 1000, 65537, (1L << 31) - 1, 1L << 31, 1L << 32, (1L << 32) + 1, 1L << 40,
       1L << 55, 1L << 56, 1L << 59, 1L << 62, most, -(1L << 32), -(1L << 62), -most, -most - 1});
  const auto number = [&] {
    return random() % 4 == 0 ? extremes.at(random() % extremes.size()) : 1L << random() % 7;
  };
  Problem problem;
  problem.shape.resize(random() % 5);
  std::ranges::generate(problem.shape, number);
  problem.axes.resize(random() % 3);
  for (int& axis : problem.axes) axis = static_cast<int>(random() % (problem.shape.size() + 2)) - 1;
  for (std::vector<std::int64_t>* strides : {&problem.in_strides, &problem.out_strides}) {
    if (random() % 2 == 0) continue;
    strides->resize(problem.shape.size() + (random() % 16 == 0 ? 1 : 0));
    std::ranges::generate(*strides, number);
  }
  return problem;
}

bool is_small(const Transform& transform) {
  const auto reaches_little = [&](Side side) {
    return transform.extent(side).end - transform.extent(side).begin <= 1 << 18;
  };
  return reaches_little(Side::in) && reaches_little(Side::out);
}

TEST(ExtremeProblems, AreRefusedOrPlannedAndRight) {
  std::mt19937 random(1);
  std::array<int, 3> refused_planned_run{};
  for (std::size_t trial = 0; trial < 20000; ++trial) {
    const Kind kind = test::all_kinds.at(trial % 3);
    const Problem problem = test::directed(extreme_problem(random), kind);
    SCOPED_TRACE(testing::Message() << "trial " << trial);
    try {
      const Transform transform = validate(problem, Precision::fp32, kind);
      const auto solver = test::planned<float>(Device::cpu(), problem, kind);
      if (transform.empty()) continue;
      if (is_small(transform)) {
        EXPECT_TRUE(
            test::matches_fftw(Device::cpu(), problem, test::Placement::out_of_place, solver));
      }
      test::default_schedule(transform, test::h100);
      ++refused_planned_run.at(is_small(transform) ? 2 : 1);
    } catch (const Error&) {
      ++refused_planned_run.at(0);
    }
  }
  for (const int count : refused_planned_run) EXPECT_GT(count, 200);
}

}  // namespace
}  // namespace stagefft::plans
