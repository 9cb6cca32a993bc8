#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "fft/gpu/kernel.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::plans {
namespace {

/// Of `count` dense transforms.
Schedule batch_schedule(std::int64_t count, const std::vector<std::int64_t>& shape, Kind kind,
                        Precision precision = Precision::fp32,
                        const DeviceLimits& device = test::h100) {
  Problem problem{.shape = {count}};
  for (const std::int64_t length : shape) {
    problem.axes.push_back(static_cast<int>(problem.shape.size()));
    problem.shape.push_back(length);
  }
  return test::default_schedule(test::directed(problem, kind), precision, device, {}, kind);
}

/// The radices of each step's stages. A step with none counts only if it does the real fix-up.
std::vector<std::vector<int>> steps_of(const ChunkLoop& loop) {
  std::vector<std::vector<int>> steps;
  for (const Launch& launch : loop.launches) {
    for (const ScheduledPass& pass : launch.passes) {
      for (const Step& step : pass.layout.steps) {
        const bool fixes_up =
            (pass.role.fix_up == FixUp::on_load && &step == &pass.layout.steps.front()) ||
            (pass.role.fix_up == FixUp::on_store && &step == &pass.layout.steps.back());
        const auto first = pass.layout.radices.begin() + step.first_stage;
        if (step.stages > 0 || fixes_up) steps.emplace_back(first, first + step.stages);
      }
    }
  }
  return steps;
}

TEST(SmallBatches, GiveRowsOfAnyLengthTheStagesOfLargeOnes) {
  std::mt19937 random(1);
  for (int draw = 0; draw < 120; ++draw) {
    std::int64_t length = 2;
    while (length < two_to(3 + (draw % 17))) length *= std::array{2, 2, 3, 5, 7, 13}[random() % 6];
    const Kind kind = test::all_kinds[draw % 3];
    const Precision precision = random() % 3 == 0 ? Precision::fp64 : Precision::fp32;
    const DeviceLimits& device = random() % 4 == 0 ? test::a100 : test::h100;
    const auto schedule_of = [&](std::int64_t points) {
      return batch_schedule(ceil_divide(points, length), {length}, kind, precision, device);
    };
    const auto expected = steps_of(schedule_of(1 << 27).out_of_place.at(0));
    for (const std::int64_t points : {1, 1 << 20, 9 << 20}) {
      const Schedule schedule = schedule_of(points);
      for (const Variant* variant : schedule.variants()) {
        for (const ChunkLoop& loop : *variant)
          EXPECT_EQ(steps_of(loop), expected) << points << " points in rows of " << length;
      }
    }
  }
}

TEST(SmallBatches, LeaveEachPassAtMostThreeKernelsOutOfPlace) {
  const std::vector<std::vector<std::int64_t>> shapes = {
      {16},      {400},      {1024},     {6000},     {16384},      {48000},      {65536},
      {1 << 20}, {128, 128}, {320, 320}, {512, 512}, {1080, 1920}, {64, 64, 64}, {96, 96, 96}};
  for (const std::vector<std::int64_t>& shape : shapes) {
    for (const Kind kind : test::all_kinds) {
      std::map<std::size_t, std::set<std::string>> of_pass;
      for (std::int64_t count = 1; count < 100000; count += 1 + (count / 2)) {
        Schedule schedule = batch_schedule(count, shape, kind);
        schedule.in_place = schedule.misaligned = {};
        auto kernel = gpu::kernels_for(schedule);
        for (std::size_t each = 0; each < kernel.size(); ++each) {
          of_pass[each % schedule.out_of_place.at(0).launches.size()].insert(kernel[each].name);
        }
      }
      for (const auto& [pass, names] : of_pass) {
        EXPECT_LE(names.size(), 3U) << "pass " << pass << " of " << testing::PrintToString(shape)
                                    << ", kind " << static_cast<int>(kind);
      }
    }
  }
}

TEST(KernelNames, DoNotDependOnAnImagesPitch) {
  std::set<std::string> names;
  for (std::int64_t pitch = 528; pitch < 1100; pitch += 16) {
    const Problem problem{.shape = {512, 512}, .axes = {0, 1}, .in_strides = {pitch, 1}};
    for (const gpu::Kernel& kernel :
         gpu::kernels_for(test::default_schedule(problem, Precision::fp32, test::h100)))
      names.insert(kernel.name);
  }
  EXPECT_LE(names.size(), 2U);
}

TEST(SmallBatches, SpreadALoneTransformOverManyBlocks) {
  const auto blocks = [](const std::vector<std::int64_t>& shape) {
    return batch_schedule(1, shape, Kind::complex).out_of_place.at(0).launches.at(0).blocks();
  };
  EXPECT_GE(blocks({1 << 14}), 8);
  EXPECT_GE(blocks({25168}), 8);
  EXPECT_GE(blocks({1 << 20}), 128);
  EXPECT_GE(blocks({64, 64, 64}), 128);
}

TEST(SmallBatches, SpreadNoTransformOnceMostMultiprocessorsHaveOne) {
  const auto blocks_for_each = [](std::int64_t count) {
    const Schedule schedule = batch_schedule(count, {1 << 14}, Kind::complex);
    return schedule.out_of_place.at(0).launches.at(0).blocks() / count;
  };
  EXPECT_GT(blocks_for_each(32), 1);
  EXPECT_EQ(blocks_for_each(128), 1);
}

}  // namespace
}  // namespace stagefft::plans
