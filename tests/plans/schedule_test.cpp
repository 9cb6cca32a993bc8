#include "plans/schedule/schedule.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "plans/base/powers.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::plans {
namespace {

using test::default_schedule;

void for_each_batch_of_rows(const std::function<void(const Schedule&, const DeviceLimits&)>& body) {
  for (const DeviceLimits& device : test::every_gpu) {
    for (const Precision precision : {Precision::fp32, Precision::fp64}) {
      for (int stages = 0; stages <= max_stages; ++stages) {
        const std::int64_t length = std::int64_t{1} << stages;
        for (const std::int64_t rows :
             {1L, 2L, 3L, 5L, 17L, 1000L, (std::int64_t{1} << 35) / length}) {
          if (rows * length > std::int64_t{1} << 35) continue;
          SCOPED_TRACE(testing::Message() << rows << " x 2^" << stages << " " << name(precision)
                                          << ", sm_" << device.architecture);
          for (const Kind kind : test::all_kinds) {
            const Problem problem =
                test::padded(test::directed({.shape = {rows, length}}, kind), kind);
            body(default_schedule(problem, precision, device, {}, kind), device);
          }
        }
      }
    }
  }
}

TEST(Schedule, BoundsTheWorkspaceOfRowsAtAnyBatchCount) {
  for_each_batch_of_rows([](const Schedule& schedule, const DeviceLimits&) {
    const std::int64_t row_bytes = schedule.problem.transform_bytes();
    const std::int64_t limit =
        schedule.recipe.passes.size() == 1 ? 0 : std::max<std::int64_t>(64 << 20, 2 * row_bytes);
    EXPECT_LT(workspace_bytes(schedule.out_of_place), 64 << 10);
    EXPECT_LT(workspace_bytes(schedule.misaligned), 64 << 10);
    EXPECT_LE(workspace_bytes(schedule.in_place), limit);
  });
}

// What fft/kernels/join.cuh needs for each tile to come after those it waits for.
TEST(Schedule, LeadsByAtLeastAGroupAndLessThanTheRing) {
  int rings = 0;
  for_each_batch_of_rows([&](const Schedule& schedule, const DeviceLimits&) {
    for (const ChunkLoop* loop : {&schedule.out_of_place.at(0), &schedule.in_place.at(0)}) {
      const int first = schedule.problem.first_joined(schedule.recipe.count());
      const Launch& launch = loop->launches[std::max(first, 0)];
      if (!launch.join) continue;
      const Join& join = *launch.join;
      for (const int pass : {0, 1}) {
        const ScheduledPass& joined = launch.passes[pass];
        EXPECT_EQ(join.groups * joined.group_lines(), volume(joined.addressing.lines));
        EXPECT_EQ(join.tiles.at(pass), ceil_divide(joined.group_lines(), joined.lines_per_tile()));
      }
      EXPECT_GE(join.lead, join.group_turns());
      EXPECT_LE(join.lead, join.turns());
      if (join.buffers == join.groups) continue;
      ++rings;
      EXPECT_LE(join.lead, (join.buffers - 1) * join.group_turns());
    }
  });
  EXPECT_GT(rings, 0);
}

TEST(Schedule, GivesImagesAWorkspaceOnlyToAlignTheirSpectra) {
  const auto workspaces = [](Kind kind, std::int64_t count, std::int64_t side) {
    const Problem problem =
        test::padded(test::directed({.shape = {count, side, side}, .axes = {1, 2}}, kind), kind);
    const Schedule schedule = default_schedule(problem, Precision::fp32, test::h100, {}, kind);
    return std::array{workspace_bytes(schedule.out_of_place), workspace_bytes(schedule.in_place)};
  };
  using testing::Each;
  EXPECT_THAT(workspaces(Kind::complex, 1000, 1024), Each(testing::Lt(64 << 10)));
  EXPECT_THAT(workspaces(Kind::complex_to_real, 1000, 1024), Each(testing::Lt(64 << 10)));
  EXPECT_THAT(workspaces(Kind::real_to_complex, 1000, 1024), Each(testing::Le(32 << 20)));
  EXPECT_THAT(workspaces(Kind::real_to_complex, 1000, 4096),
              Each(testing::AllOf(testing::Ge(64 << 20), testing::Lt(65 << 20))));
}

TEST(Schedule, GivesInterleavedVolumesNoWorkspaceForTheirData) {
  const Schedule schedule =
      default_schedule({.shape = {512, 512, 512, 16}, .axes = {0, 1, 2}}, Precision::fp32,
                       test::h100, {}, Kind::real_to_complex);
  EXPECT_LT(workspace_bytes(schedule.out_of_place), 64 << 10);
}

TEST(Schedule, DescribesTheFixUp) {
  const GpuProblem problem = test::gpu_problem({.shape = {100, 64, 64}, .axes = {1, 2}},
                                               Precision::fp32, Kind::real_to_complex);
  EXPECT_THAT(
      describe(test::schedule_for(problem, "stages=11 lines=2 points=16 blocks=4", test::h100)),
      testing::StartsWith(
          "  pass 1: stages 1-11 (shared-memory, real fix-up), tile 2 x 2048, radix 16x16x8,"));
}

TEST(Schedule, DescribesEachPass) {
  const Schedule schedule = test::schedule_for(
      test::gpu_problem({.shape = {512, 1 << 18}}, Precision::fp32),
      "stages=9 lines=16 points=32 blocks=2, stages=9 lines=16 points=32 blocks=2, joined",
      test::h100);
  EXPECT_EQ(describe(schedule),
            "  pass 1: stages 1-9 (shared-memory, strided load), tile 16 x 512, radix 32x16, 256 "
            "threads, 65656 bytes of shared memory\n"
            "  pass 2: stages 10-18 (strided), tile 16 x 512, radix 32x16, 256 threads, 65536 "
            "bytes of shared memory, fed through L2\n"
            "  1 trip to memory, 4224 bytes of workspace (29360256 bytes in place)\n");
}

}  // namespace
}  // namespace stagefft::plans
