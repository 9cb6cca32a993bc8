#include <filesystem>

#include "plans/base/text.hpp"
#include "plans/tuning/table.hpp"
#include "tests/emulator/device.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/pipelines/pipeline_check.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

using Complex = std::complex<float>;
using testing::HasSubstr;
using testing::Not;

const Problem rows{.shape = {64, 4096}};

/// Holds an entry for `rows` that no planner would choose.
void plant(Tuning& tuning, const std::string& device, const std::string& last_blocks = "4") {
  tuning.with_table([&](plans::TuningTable& table) {
    table = plans::TuningTable::parse(
        text("stagefft tuning 1\ndevice ", device,
             "\nfp32 4096/1/1 64/4096/4096: "
             "stages=9 lines=4 points=8 blocks=4, stages=3 lines=256 points=8 blocks=",
             last_blocks),
        "planted");
  });
}

/// A GPU on which no launch may be timed.
Device untimed() {
  return emulator::device({.duration = [](const std::string& kernel) {
    ADD_FAILURE() << "timed " << kernel;
    return 1.0;
  }});
}

TEST(Tuner, TimesNothingByDefault) {
  Tuning tuning;
  EXPECT_THAT(Plan<Complex>(untimed(), rows, {.tuning = &tuning}).describe(), HasSubstr("1 trip"));
  EXPECT_EQ(tuning.size(), 0U);
}

TEST(Tuner, FindsTheFastestTilingAndRemembersIt) {
  const Device device = emulator::device({.duration = [](const std::string& kernel) {
    return kernel.starts_with("single<8,") && kernel.find(">, 5, 4,") != std::string::npos ? 1.0
                                                                                           : 2.0;
  }});
  const Problem problem{.shape = {1 << 14, 512}};
  const std::string expected = "tile 4 x 512, radix 32x16, 64 threads";
  EXPECT_THAT(Plan<Complex>(device, problem).describe(), Not(HasSubstr(expected)));

  Tuning tuning;
  const PlanOptions options{.effort = Effort::measure, .tuning = &tuning};
  EXPECT_THAT(Plan<Complex>(device, problem, options).describe(), HasSubstr(expected));
  EXPECT_EQ(tuning.size(), 1U);
  EXPECT_THAT(Plan<Complex>(untimed(), problem, options).describe(), HasSubstr(expected));
}

TEST(Tuner, TunesEachLaunchOfTheFastestGrouping) {
  // Here a pass is quick if its threads hold 8 points.
  const Device device = emulator::device({.duration = [](const std::string& kernel) {
    return kernel.find("TileDigits<0, 1, 2>, ") != std::string::npos ? 1.0 : 1.1;
  }});
  const PlanOptions options{.max_pass_stages = 7, .effort = Effort::measure};
  EXPECT_THAT(Plan<Complex>(device, {.shape = {256, 4096}}, options).describe(),
              testing::ContainsRegex("pass 1: [^\n]*radix 8x[^\n]*\n  pass 2: [^\n]*radix 8x"));
}

TEST(Tuner, RemembersEachKindApart) {
  Tuning tuning;
  for (const Kind kind : all_kinds) {
    const Problem images = directed({.shape = {3, 256, 512}, .axes = {1, 2}}, kind);
    const PlanOptions options{.effort = Effort::measure, .tuning = &tuning};
    const std::string measured =
        plan_of<float>(emulator::device(), images, kind, options).describe();
    EXPECT_EQ(plan_of<float>(untimed(), images, kind, options).describe(), measured);
  }
  EXPECT_EQ(tuning.size(), 3U);
}

TEST(Tuner, MeasuresAPipelineWithoutItsFunctions) {
  const Device device = emulator::device({.duration = [](const std::string& kernel) {
    EXPECT_THAT(kernel, Not(HasSubstr("Function<")));
    return kernel.find("TileDigits<0, 1>, ") != std::string::npos ? 1.0 : 1.1;
  }});
  Tuning tuning;
  const PipelineCase pipeline{
      .problem = {.shape = {40, 16}},
      .steps = {step::Function{}, step::Filter{{complex_of(Scalar::fp32), {5}}}},
      .options = {.effort = Effort::measure, .tuning = &tuning}};
  EXPECT_TRUE(matches_unfused(device, pipeline));
  EXPECT_EQ(tuning.size(), 1U);
  EXPECT_TRUE(matches_unfused(untimed(), pipeline));
}

TEST(Tuner, SamplesABatchThatSpansTerabytes) {
  const Problem windows{.shape = {10000, 1024}, .in_strides = {std::int64_t{1} << 32, 1}};
  EXPECT_THAT(Plan<Complex>(emulator::device(), windows, {.effort = Effort::measure}).describe(),
              HasSubstr("10000 forward"));
}

TEST(Tuner, SamplesASumThatSpansTerabytes) {
  const Problem windows{.shape = {1 << 20, 64}, .in_strides = {1 << 20, 1}};
  const Pipeline<Complex> sum(emulator::device(), windows, {Fft{}, Sum{0}},
                              {.effort = Effort::measure});
  EXPECT_THAT(sum.describe(), HasSubstr("1048576 forward"));
}

// Misaligned data needs more registers than this tiling has to spare.
TEST(Tuner, UsesAnEntryThatFillsAMultiprocessor) {
  Tuning tuning;
  tuning.with_table([](plans::TuningTable& table) {
    table = plans::TuningTable::parse(
        "stagefft tuning 1\ndevice an emulated GPU\nfp32 r2c 32768/1/1 from real fp32 to real fp32 "
        "summed: stages=14 lines=1 points=32 blocks=1",
        "planted");
  });
  const Pipeline<float> welch(untimed(), {.shape = {8, 32768}}, {Fft{}, Power{}, Sum{0}},
                              {.tuning = &tuning});
  EXPECT_THAT(welch.describe(), HasSubstr("tile 1 x 16384"));
}

TEST(Tuner, RecordsNoWinnerUnderACap) {
  Tuning tuning;
  const Plan<Complex> plan(emulator::device(), rows,
                           {.max_pass_stages = 7, .effort = Effort::measure, .tuning = &tuning});
  EXPECT_THAT(plan.describe(), HasSubstr("pass 2"));
  EXPECT_EQ(tuning.size(), 0U);
}

TEST(Tuner, PassesOverWhatAPartOfTheGpuCannotRunAndRecordsNothingThere) {
  plans::DeviceLimits part = h100;
  part.multiprocessors = 4;
  part.blocks_per_cluster = 2;
  const Device device = emulator::device({.context_limits = part});
  Tuning tuning;
  tuning.with_table([](plans::TuningTable& table) {
    table = plans::TuningTable::parse(
        "stagefft tuning 1\ndevice an emulated GPU\nfp32 32768/1/1 64/32768/32768: stages=15 "
        "lines=1 points=32 blocks=4 cluster=8",
        "planted");
  });
  const Problem problem{.shape = {64, 32768}};
  const auto has_planted = [&](const Device& on, Effort effort) {
    const std::string plan =
        Plan<Complex>(on, problem, {.effort = effort, .tuning = &tuning}).describe();
    return plan.find("cluster of 8") != std::string::npos;
  };
  EXPECT_FALSE(has_planted(device, Effort::estimate));
  EXPECT_FALSE(has_planted(device, Effort::measure));
  EXPECT_TRUE(has_planted(untimed(), Effort::measure));
}

TEST(Tuner, UsesAnEntryOnlyForItsDeviceAndProblemAndWithinCaps) {
  const Device device = untimed();
  const auto planted = HasSubstr("stages 10-12");
  Tuning tuning;
  plant(tuning, device.name());
  EXPECT_THAT(Plan<Complex>(device, rows, {.tuning = &tuning}).describe(), planted);
  EXPECT_TRUE(matches_fftw(device, rows, Placement::in_place,
                           planned<float>(device, rows, {.tuning = &tuning})));
  EXPECT_THAT(Plan<Complex>(device, {.shape = {65, 4096}}, {.tuning = &tuning}).describe(),
              Not(planted));
  EXPECT_THAT(Plan<Complex>(device, rows, {.max_high_stages = 2, .tuning = &tuning}).describe(),
              Not(planted));

  plant(tuning, "Another GPU", "32");
  EXPECT_THAT(Plan<Complex>(device, rows, {.tuning = &tuning}).describe(), Not(planted));
  EXPECT_EQ(tuning.size(), 1U);
}

TEST(Tuner, NamesTheLineOfAnEntryThatDoesNotFit) {
  Tuning tuning;
  plant(tuning, untimed().name(), "32");
  EXPECT_TRUE(refuses([&] { const Plan<Complex> plan(untimed(), rows, {.tuning = &tuning}); },
                      {"planted, line 3", "more than"}));
}

DEVICE_TEST(Measuring, MakesAPlanThatIsRightAndSurvivesAFile,
            {.cpu = {.fp32 = {6}}, .cuda = {.fp32 = {6}}}) {
  const std::vector<std::int64_t> strides = {-length() - 2, 1};
  const Problem problem{.shape = {1000, length()}, .in_strides = strides, .out_strides = strides};
  const std::filesystem::path file = testing::TempDir() + text("stagefft-", getpid(), ".tuning");
  Tuning tuning;
  const PlanOptions options{.effort = Effort::measure, .tuning = &tuning};
  check<Real>(problem, options);
  tuning.save(file);

  Tuning loaded(file);
  std::filesystem::remove(file);
  EXPECT_EQ(loaded.size(), target() == Target::cpu ? 0U : 1U);
  EXPECT_EQ(Plan<Complex>(device(), problem, {.tuning = &loaded}).describe(),
            Plan<Complex>(device(), problem, options).describe());
}

}  // namespace
}  // namespace stagefft::test
