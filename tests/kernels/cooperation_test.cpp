// Launches whose blocks depend on each other, under emulation in several orders.

#include <gmock/gmock.h>

#include "reference/layout.hpp"
#include "tests/emulator/device.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

using emulator::BlockOrder;

struct RecipeCase {
  const char* name;
  Problem problem;
  const char* recipe;
  /// Whether a run in place reuses the buffers of a ring.
  bool ring = false;
  Kind kind = Kind::complex;
};

void PrintTo(const RecipeCase& each, std::ostream* stream) { *stream << each.name; }

/// From one block at a time, which any GPU allows, to more than the schedule expects.
std::vector<Device> devices() {
  plans::DeviceLimits limits = h100;
  limits.multiprocessors = 2;
  limits.l2_bytes = 16 << 10;
  return {
      emulator::device({.limits = limits, .order = BlockOrder::descending, .resident_clusters = 1}),
      emulator::device({.limits = limits, .order = BlockOrder::ascending, .resident_clusters = 3}),
      emulator::device({.limits = limits, .order = BlockOrder::shuffled, .resident_clusters = 40})};
}

class Joined : public testing::TestWithParam<RecipeCase> {};

TEST_P(Joined, PassesAreBitIdenticalToSeparateOnesInAnyOrder) {
  const Problem& problem = GetParam().problem;
  const Kind kind = GetParam().kind;
  const Values<float> input = noise<float>(reference::Layout::input(problem, kind), 1);
  for (const Device& device : devices()) {
    const plans::Schedule joined = schedule_for<float>(device, problem, GetParam().recipe, kind);
    const auto join_of = [&](const plans::Variant& variant) {
      const int first = joined.problem.first_joined(joined.recipe.count());
      return variant.at(0).launches[first].join.value_or(plans::Join{});
    };
    ASSERT_GT(join_of(joined.out_of_place).buffers, 0);
    const plans::Join join = join_of(joined.in_place);
    ASSERT_GT(join.buffers, 0);
    ASSERT_EQ(join.buffers < join.groups, GetParam().ring);

    const plans::Schedule apart =
        plans::make_schedule(joined.problem, {joined.recipe.passes}, h100);
    const Values<float> expected =
        solve(device, problem, Placement::out_of_place, solver_for<float>(device, apart), input);
    EXPECT_TRUE(is_transform_of(expected, input, problem, kind));
    for (const Placement placement : {Placement::out_of_place, Placement::in_place}) {
      EXPECT_TRUE(same_bits(
          solve(device, problem, placement, solver_for<float>(device, joined), input), expected));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Emulated, Joined,
    testing::Values(
        RecipeCase{"Rows",
                   {.shape = {23, 4096}, .scale = 0.25},
                   "stages=6 lines=8 points=8 blocks=4, stages=6 lines=8 points=8 blocks=4, joined",
                   true},
        RecipeCase{
            "OneTileGroups",
            {.shape = {3, 31, 512},
             .in_strides = {-20000, 520, 1},
             .out_strides = {-20000, 520, 1}},
            "stages=5 lines=16 points=8 blocks=4, stages=4 lines=32 points=8 blocks=4, joined",
            true},
        RecipeCase{
            "Columns",
            {.shape = {3, 256, 80}, .axes = {1}, .direction = Direction::inverse},
            "stages=5 lines=16 points=8 blocks=4, stages=3 lines=64 points=8 blocks=4, joined "
            "width=16",
            true},
        RecipeCase{
            "NarrowColumns",
            {.shape = {19, 1024, 2}, .axes = {1}},
            "stages=5 lines=16 points=8 blocks=4, stages=5 lines=16 points=8 blocks=4, joined "
            "width=16",
            true},
        RecipeCase{
            "AfterAThirdPass",
            {.shape = {3, 1 << 15}},
            "stages=6 lines=8 points=8 blocks=4, stages=5 lines=16 points=8 blocks=4, stages=4 "
            "lines=32 points=8 blocks=4, joined width=16"},
        RecipeCase{"RealRows", padded({.shape = {23, 8192}}, Kind::real_to_complex),
                   "stages=6 lines=8 points=8 blocks=4, stages=6 lines=8 points=8 blocks=4, joined",
                   true, Kind::real_to_complex},
        RecipeCase{
            "SpectraOfRows",
            padded({.shape = {23, 8192}, .direction = Direction::inverse}, Kind::complex_to_real),
            "stages=6 lines=8 points=8 blocks=4, stages=6 lines=8 points=8 blocks=4, joined", true,
            Kind::complex_to_real},
        RecipeCase{
            "RealRowsBeforeAThirdPass", padded({.shape = {3, 1 << 16}}, Kind::real_to_complex),
            "stages=5 lines=16 points=8 blocks=4, stages=4 lines=32 points=8 blocks=4, stages=6 "
            "lines=8 points=8 blocks=4, joined width=16",
            false, Kind::real_to_complex},
        RecipeCase{"RealImages",
                   padded({.shape = {23, 64, 128}, .axes = {1, 2}}, Kind::real_to_complex),
                   "stages=6 lines=8 points=8 blocks=4, stages=6 lines=8 points=8 blocks=4, joined",
                   true, Kind::real_to_complex},
        RecipeCase{"SpectraOfImages",
                   padded({.shape = {23, 64, 128}, .axes = {1, 2}, .direction = Direction::inverse},
                          Kind::complex_to_real),
                   "stages=6 lines=8 points=8 blocks=4, stages=6 lines=8 points=8 blocks=4, joined",
                   false, Kind::complex_to_real},
        RecipeCase{
            "ThreeChannels",
            {.shape = {9, 32, 32, 3}, .axes = {1, 2}},
            "stages=5 lines=16 points=8 blocks=4, stages=5 lines=16 points=8 blocks=4, joined "
            "width=16"},
        RecipeCase{
            "PlanesOfVolumes",
            {.shape = {3, 16, 32, 32}, .axes = {1, 2, 3}},
            "stages=4 lines=32 points=8 blocks=4, stages=5 lines=16 points=8 blocks=4, stages=5 "
            "lines=16 points=8 blocks=4, joined"}),
    testing::PrintToStringParamName());

TEST(JoinedPasses, FallApartWhenTheColumnsDoNotDivide) {
  const Device device = devices().back();
  const Problem problem{.shape = {256, 81}, .axes = {0}};
  const plans::Schedule schedule = schedule_for<float>(
      device, problem,
      "stages=5 lines=16 points=8 blocks=4, stages=3 lines=64 points=8 blocks=4, joined width=16");
  EXPECT_EQ(schedule.out_of_place.at(0).launches.size(), 2U);
  check_schedule<float>(device, problem, schedule);
}

TEST(JoinedPasses, ShareCountersBetweenThousandsOfGroupsOutOfPlace) {
  const Device device = devices().at(1);
  const Problem problem{.shape = {4300, 256}};
  const plans::Schedule schedule = schedule_for<double>(
      device, problem,
      "stages=4 lines=16 points=4 blocks=4, stages=4 lines=16 points=4 blocks=4, joined");
  EXPECT_LT(schedule.out_of_place.at(0)
                .launches.at(0)
                .join.value_or(plans::Join{.buffers = 4300})
                .buffers,
            4300);
  check_schedule<double>(device, problem, schedule);
}

// Tiles shift to start on cache lines, but a line must stay in its group.
TEST(JoinedPasses, AreRightWhereverASpectrumStarts) {
  const Problem problem{.shape = {64, 3, 32, 32}, .axes = {2, 0}};
  const reference::Layout in = reference::Layout::input(problem, Kind::real_to_complex);
  const Values<float> input = noise<float>(in, 1);
  for (const Device& device : devices()) {
    const Solver<float> solver = solver_for<float>(
        device,
        schedule_for<float>(device, problem,
                            "stages=5 lines=16 points=8 blocks=2, stages=2 lines=128 points=8 "
                            "blocks=2, stages=3 lines=64 points=8 blocks=2, joined width=32",
                            Kind::real_to_complex));
    for (const std::size_t offset : {1U, 8U}) {
      GuardedArray<float> from(device, in, input);
      GuardedArray<float> to(device, reference::Layout::output(problem, Kind::real_to_complex), {},
                             offset);
      solver(from.data(), to.data());
      EXPECT_TRUE(is_transform_of(to.read(), input, problem, Kind::real_to_complex));
    }
  }
}

class Clustered : public testing::TestWithParam<RecipeCase> {};

TEST_P(Clustered, BlocksAreRightInAnyOrder) {
  for (const Device& device : devices()) {
    const Problem& problem = GetParam().problem;
    check_schedule<float>(device, problem, schedule_for<float>(device, problem, GetParam().recipe));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Emulated, Clustered,
    testing::Values(
        RecipeCase{
            "RowsOnTwo", {.shape = {5, 1024}}, "stages=10 lines=1 points=8 blocks=4 cluster=2"},
        RecipeCase{"RowsOnEight",
                   {.shape = {3, 1 << 14}},
                   "stages=14 lines=1 points=32 blocks=4 cluster=8 prefetch"},
        RecipeCase{"TradeBeforeTheLastStep",
                   {.shape = {3, 4096}},
                   "radices=4x4x16x16 lines=1 threads=64 blocks=4 cluster=4 trade=3"},
        RecipeCase{"OddColumns",
                   {.shape = {256, 53}, .axes = {0}},
                   "stages=8 lines=16 points=16 blocks=4 cluster=4"},
        RecipeCase{
            "TwoPasses",
            {.shape = {1 << 16}},
            "stages=8 lines=16 points=16 blocks=4 cluster=4, stages=8 lines=8 points=16 blocks=4 "
            "cluster=2"}),
    testing::PrintToStringParamName());

TEST(LargeClusters, GiveWayToPortableOnesWithBitIdenticalResults) {
  const Problem problem{.shape = {2, 1 << 17}};
  const Values<float> input = noise<float>(reference::Layout(problem.shape), 1);
  plans::DeviceLimits limits = h100;
  limits.l2_bytes = 1 << 20;  // or two rows would be too few for such a cluster
  const auto on_a_stream_of = [&](int blocks) {
    const Device device = emulator::device({.limits = limits, .stream_cluster_blocks = blocks});
    EXPECT_THAT(Plan<std::complex<float>>(device, problem).describe(),
                testing::HasSubstr("cluster of 16"));
    return solve(device, problem, Placement::out_of_place,
                 planned<float>(device, problem, Kind::complex), input);
  };
  const Values<float> expected = on_a_stream_of(16);
  EXPECT_TRUE(is_transform_of(expected, input, problem, Kind::complex));
  EXPECT_TRUE(same_bits(on_a_stream_of(8), expected));
  EXPECT_TRUE(refuses([&] { on_a_stream_of(4); }, {"clusters of 8 blocks", "allows 4"}));
}

}  // namespace
}  // namespace stagefft::test
