// What the cost model prices must be what the schedule runs.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "plans/problem/lowering.hpp"
#include "plans/search/candidates.hpp"
#include "plans/search/planner.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::plans {
namespace {

/// The launches that take the first chunk through its transforms.
int scheduled_trips(const GpuProblem& problem, const Recipe& recipe, const DeviceLimits& device) {
  const Schedule schedule = make_schedule(problem, recipe, device);
  return static_cast<int>(
      std::ranges::count(schedule.out_of_place.at(0).launches, false, &Launch::finishes_sum));
}

/// Dense, with 2^10 to 2^22 points in a transform, and any count of transforms side by side.
Problem dense_layout(test::Dice& dice) {
  const int rank = dice.between(1, 3);
  const bool any_lengths = dice.one_in(3);
  Problem problem{.shape = {1}};
  for (int axis = 1; axis <= rank; ++axis) {
    const std::int64_t most = std::int64_t{1} << dice.between(10 / rank, 22 / rank);
    problem.shape.push_back(any_lengths ? test::random_length(dice, most) : most);
    problem.axes.push_back(axis);
  }
  problem.shape.push_back(dice.one_in(2) ? dice.between(1, 40) : 1 << dice.between(0, 8));
  return problem;
}

/// A plain transform of any kind in any layout, or a pipeline on a dense one. It overflows L2,
/// since that is what prices are for.
Transform random_transform(std::uint64_t seed, const DeviceLimits& device) {
  static const std::array<float, 1> taps{};
  test::Dice dice(seed);
  const Kind kind = test::all_kinds.at(dice.between(0, 2));
  const Precision precision = dice.one_in(3) ? Precision::fp64 : Precision::fp32;
  const int style = dice.between(0, 5);
  if (style == 0) {
    const test::ProblemLimits limits{.max_stages = 24, .max_axes = 3, .max_points = 1L << 32};
    return validate(test::random_case(seed, limits, kind).problem, precision, kind);
  }
  Problem problem = dense_layout(dice);
  std::int64_t points = 1;
  for (const std::int64_t size : problem.shape) points *= size;
  problem.shape[0] = (device.l2_bytes / points) + dice.between(1, 9);
  const ElementType type{dice.one_in(2) ? Scalar::fp16 : Scalar::fp32, kind == Kind::complex};
  const Operand tap(taps.data(), std::vector<std::int64_t>(problem.shape.size(), 1));
  if (style == 1) return validate(problem, {type, type}, {Convolve{tap}});
  if (style == 2) return validate(problem, {type, {type.scalar}}, {Fft{}});
  if (style == 3 && dice.one_in(3)) return validate(problem, {type, {}}, {Fft{}, Sum{0}});
  return validate(test::directed(problem, kind), precision, kind);
}

TEST(Chain, IsPricedAtTheTripsThatItsScheduleMakes) {
  int layouts = 0;
  int joins = 0;
  for (std::uint64_t seed = 0; layouts < 3000; ++seed) {
    const DeviceLimits& device = test::every_gpu.at(seed % test::every_gpu.size());
    const GpuProblem problem =
        make_gpu_problem(lower(random_transform(seed, device), largest_radix));
    if (problem.bytes() <= device.l2_bytes) continue;
    ++layouts;
    for (int others = 0; const Candidate& each : list_candidates(problem, device, {})) {
      if (!each.recipe.joined && ++others > 2) continue;
      joins += int{each.recipe.joined};
      ASSERT_EQ(scheduled_trips(problem, each.recipe, device), each.trips)
          << "seed " << seed << ": " << to_text(TuningKey::of(*problem.transform)) << ": "
          << to_text(each.recipe);
    }
    // The built-in table is not priced, but its joins must happen too.
    const Recipe chosen = choose_recipe(problem, device, {});
    const int saved = chosen.joined ? problem.passes_run(2) - 1 : 0;
    ASSERT_EQ(scheduled_trips(problem, chosen, device), problem.passes_run(chosen.count()) - saved)
        << "seed " << seed << ": " << to_text(chosen);
  }
  EXPECT_GT(joins, 3000);
}

// Five columns of odd rows cannot be divided into groups that keep to their own sectors.
TEST(Chain, OfFiveRealChannelsIsPricedAsItRuns) {
  const GpuProblem problem = test::gpu_problem({.shape = {3276, 8192, 5}, .axes = {1}},
                                               Precision::fp32, Kind::real_to_complex);
  for (const Candidate& each : list_candidates(problem, test::h100, {})) {
    EXPECT_EQ(scheduled_trips(problem, each.recipe, test::h100), each.trips)
        << to_text(each.recipe);
  }
}

}  // namespace
}  // namespace stagefft::plans
