// Recipes that the planner lists but does not choose must be right too: a tuner may pick any.

#include "plans/search/candidates.hpp"

#include <random>

#include "reference/layout.hpp"
#include "tests/emulator/device.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/schedules.hpp"
#include "tests/support/sparse_array.hpp"

namespace stagefft::test {
namespace {

DEVICE_TEST(Candidates, OfEverySplitAreRight,
            {.emulated = {{9}, {8}}, .cuda = {{12, 14, 16}, {11, 15}}}) {
  const Problem problem{.shape = {3, length()}};
  const plans::GpuProblem on_gpu = gpu_problem(problem, precision_of<Real>);
  const plans::DeviceLimits& limits = runtime_of(device()).limits();
  const std::vector<plans::Candidate> candidates = plans::list_candidates(on_gpu, limits, {}, 2.5);
  EXPECT_GT(candidates.size(), 4U);
  for (const plans::Candidate& candidate : candidates) {
    if (candidate.recipe.joined) continue;  // the same launches, on so little data
    check_schedule<Real>(device(), problem, plans::make_schedule(on_gpu, candidate.recipe, limits));
  }
}

template <class Real>
void check_random_recipe(const Device& device, const Problem& problem, Kind kind,
                         const plans::DeviceLimits& limits, std::mt19937& random) {
  const auto any_of = [&](const std::vector<plans::Candidate>& list) {
    return list.at(random() % list.size()).recipe;
  };
  const plans::GpuProblem on_gpu = gpu_problem(problem, precision_of<Real>, kind);
  plans::Recipe recipe = any_of(plans::list_candidates(on_gpu, limits, {}));
  for (int choice = 0; choice < plans::choice_count(recipe); ++choice) {
    plans::adopt(recipe, any_of(plans::list_variations(on_gpu, limits, recipe, choice)), on_gpu,
                 choice);
  }
  check_schedule<Real>(device, problem, plans::make_schedule(on_gpu, recipe, limits));
}

// The number is a seed for the layout, the split into passes and each launch's tiling.
DEVICE_TEST(Candidates, TiledAtRandomAreRight,
            {.emulated = {range(0, 39), range(40, 59)}, .cuda = {range(0, 59), range(60, 99)}}) {
  std::mt19937 random(static_cast<unsigned>(number()));
  const Problem problem = random_case(random(), {.max_stages = 15, .max_points = 1 << 16}).problem;
  check_random_recipe<Real>(device(), problem, Kind::complex, runtime_of(device()).limits(),
                            random);
}

// The same for real and many-axis problems. The toy's small tiles and L2 make them cut their axes
// and join their passes.
DEVICE_TEST(Candidates, OfAnyKindTiledAtRandomAreRight,
            {.emulated = {range(0, 29), range(30, 41)}, .cuda = {range(0, 89), range(90, 134)}}) {
  std::mt19937 random(static_cast<unsigned>(number()));
  const Kind kind = all_kinds.at(static_cast<std::size_t>(number() % 3));
  const Problem problem =
      random_case(random(),
                  {.max_stages = 15, .max_axes = 4, .max_batch_axes = 2, .max_points = 1 << 16},
                  kind)
          .problem;
  plans::DeviceLimits limits = number() % 2 == 0 ? toy : runtime_of(device()).limits();
  limits.l2_bytes = 64 << 10;
  check_random_recipe<Real>(device(), problem, kind, limits, random);
}

// The same for one pass on a cluster, which few of the problems above can have.
DEVICE_TEST(Candidates, OnARandomClusterAreRight,
            {.emulated = {range(0, 11), range(12, 14)}, .cuda = {range(0, 35), range(36, 47)}}) {
  const plans::DeviceLimits& limits = runtime_of(device()).limits();
  if (limits.blocks_per_cluster == 1) GTEST_SKIP() << "no clusters";
  std::mt19937 random(static_cast<unsigned>(number()));
  const Kind kind = all_kinds.at(static_cast<std::size_t>(number() % 3));
  const auto [problem, tiling] = random_cluster(
      random,
      [&](const Problem& drawn) {
        return gpu_problem(directed(drawn, kind), precision_of<Real>, kind);
      },
      limits);
  const Problem laid_out = padded(directed(problem, kind), kind);
  check_schedule<Real>(
      device(), laid_out,
      plans::make_schedule(gpu_problem(laid_out, precision_of<Real>, kind), {{tiling}}, limits));
}

// The number indexes the problems. The toy's small L2 makes its plans join, chunk and use rings.
DEVICE_TEST(PlansForATinyGpu, AreRight,
            {.emulated = {range(0, 3), {0}}, .cuda = both(range(0, 3))}) {
  const std::vector<Problem> problems = {{.shape = {21, 1 << 12}},
                                         {.shape = {1 << 19}, .direction = Direction::inverse},
                                         {.shape = {1 << 10, 96}, .axes = {0}, .scale = 0.5},
                                         {.shape = {2, 1 << 14, 5}, .axes = {1}}};
  const Problem& problem = problems.at(static_cast<std::size_t>(number()));
  check_schedule<Real>(device(), problem, default_schedule(problem, precision_of<Real>, toy));
}

// A chunk of 64 MiB and a remainder, for each index of the outer axis.
DEVICE_TEST(Chunks, CoverAnUnevenBatchInPlace, {.emulated = once(), .cuda = once()}) {
  const std::vector<std::int64_t> strides = {(1 << 7) * 66000 + 8, 66000, 1};
  const Problem problem{
      .shape = {2, 1 << 7, 65539}, .axes = {1}, .in_strides = strides, .out_strides = strides};
  const plans::Schedule schedule = schedule_for<Real>(
      device(), problem,
      "stages=4 lines=128 points=16 blocks=8, stages=3 lines=256 points=8 blocks=4");
  ASSERT_EQ(schedule.in_place.size(), 2U);
  ASSERT_EQ(schedule.in_place[0].chunks.count(), 2);
  EXPECT_TRUE(
      matches_fftw(device(), problem, Placement::in_place, solver_for<Real>(device(), schedule)));
}

// A halved axis of one point leaves the output no room between passes, so even out of place the
// batch goes through a workspace in chunks, whose strides differ between the sides.
DEVICE_TEST(Chunks, CoverAnUnevenBatchOutOfPlace, {.emulated = once(), .cuda = once()}) {
  const Problem problem{
      .shape = {66001, 1 << 7, 1}, .axes = {1, 2}, .direction = Direction::inverse};
  const plans::Schedule schedule = schedule_for<Real>(
      device(), problem,
      "stages=4 lines=128 points=16 blocks=8, stages=3 lines=256 points=8 blocks=4",
      Kind::complex_to_real);
  ASSERT_EQ(schedule.out_of_place.size(), 2U);
  EXPECT_TRUE(matches_fftw(device(), problem, Placement::out_of_place,
                           solver_for<Real>(device(), schedule)));
}

DEVICE_TEST(Kernels, AreBitIdenticalToTheEmulator, {.cuda = both({3, 10, 14, 17})}) {
  const Device emulated = emulator::device({.limits = runtime_of(device()).limits()});
  for (const Kind kind : all_kinds) {
    const Problem problem{
        .shape = {3, length()},
        .direction = kind == Kind::real_to_complex ? Direction::forward : Direction::inverse,
        .scale = 0.3};
    const Values<Real> input = noise<Real>(reference::Layout::input(problem, kind), 1);
    const auto on = [&](const Device& each) {
      return solve(each, problem, Placement::out_of_place, planned<Real>(each, problem, kind),
                   input);
    };
    EXPECT_TRUE(same_bits(on(device()), on(emulated))) << describe(problem, kind);
  }
}

// Padding between the two halves keeps the batch axes apart, so the kernel has to divide.
DEVICE_TEST(HugeLineCount, IsDividedIn64Bits, {.emulated = once(), .cuda = once()}) {
  constexpr std::int64_t half = (std::int64_t{1} << 30) + 3;
  const std::vector<std::int64_t> strides = {(2 * half) + 4, 2, 1};
  if (!has_room(target(), 2 * static_cast<std::size_t>(strides[0]) * sizeof(Complex))) {
    GTEST_SKIP() << "too little free memory";
  }
  const Device runner =
      target() == Target::emulated ? emulator::device({.ends_only = 2}) : device();
  SparseArray<Real> data(target(), runner, 2 * static_cast<std::size_t>(strides[0]));
  const std::int64_t last = strides[0] + (2 * (half - 1));
  for (const std::int64_t offset : {std::int64_t{0}, last}) {
    data.write(offset, Values<Real>{{1, 2}, {3, 5}});
  }

  Plan<Complex>(runner, {.shape = {2, half, 2}, .in_strides = strides, .out_strides = strides})
      .execute(data.data(), data.data());
  Values<Real> output;
  for (const std::int64_t offset : {std::int64_t{0}, last}) data.read(offset, 2, output);
  EXPECT_EQ(output, (Values<Real>{{4, 7}, {-2, -3}, {4, 7}, {-2, -3}}));
}

}  // namespace
}  // namespace stagefft::test
