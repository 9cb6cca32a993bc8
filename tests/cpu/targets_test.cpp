// The other suites run on the best instruction set. This one runs on each that the machine has.

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include <hwy/targets.h>

#include <stagefft/stagefft.hpp>

#include "tests/support/check.hpp"
#include "tests/support/random.hpp"

namespace stagefft::test {
namespace {

class CpuTarget : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

void expect_right(const Problem& problem, Placement placement) {
  const Device cpu = Device::cpu();
  EXPECT_TRUE(matches_fftw(cpu, problem, placement, planned<float>(cpu, problem)));
  EXPECT_TRUE(matches_fftw(cpu, problem, placement, planned<double>(cpu, problem)));
}

TEST_P(CpuTarget, NamesTheDevice) {
  EXPECT_EQ(Device::cpu().name(), std::string("CPU (") + hwy::TargetName(GetParam()) + ")");
}

TEST_P(CpuTarget, TransformsRowsAndColumns) {
  constexpr std::int64_t lines = 19;  // full strips and a ragged one, at any vector width
  for (std::int64_t length = 1; length <= 2048; length *= 2) {
    expect_right({.shape = {lines, length}}, Placement::out_of_place);
    expect_right(
        {.shape = {length, lines}, .axes = {0}, .direction = Direction::inverse, .scale = 0.3},
        Placement::in_place);
  }
}

TEST_P(CpuTarget, TransformsALongRow) {
  expect_right({.shape = {1 << 17}, .out_strides = {-2}}, Placement::out_of_place);
  expect_right({.shape = {1 << 17}, .direction = Direction::inverse}, Placement::in_place);
}

TEST_P(CpuTarget, TransformsRandomLayouts) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const auto [problem, placement] = random_case(seed, {.max_stages = 10, .max_points = 1 << 13});
    expect_right(problem, placement);
  }
}

INSTANTIATE_TEST_SUITE_P(Supported, CpuTarget,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace stagefft::test
