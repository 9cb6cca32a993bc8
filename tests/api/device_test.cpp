#include <utility>

#include "tests/emulator/device.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

TEST(Device, TheCpuIsAlwaysThere) {
  EXPECT_TRUE(Device::cpu().is_cpu());
  EXPECT_THAT(Device::cpu().name(), testing::StartsWith("CPU"));
}

TEST(Device, CudaSaysWhyItHasNoGpu) {
  if (!why_no_gpu()) GTEST_SKIP() << "a GPU is present";
  EXPECT_TRUE(refuses([] { Device::cuda(); }, {"Device::cuda(0)", Device::best().why_cpu()}));
  EXPECT_THAT(Device::best().why_cpu(), testing::Not(testing::IsEmpty()));
  EXPECT_THAT(Device::cpu().why_cpu(), testing::IsEmpty());
}

TEST(Device, CudaRefusesAnOrdinalOutOfRange) {
  EXPECT_TRUE(refuses([] { Device::cuda(-1); }, {"Device::cuda(-1)"}));
  EXPECT_TRUE(refuses([] { Device::cuda(4096); }, {"Device::cuda(4096)"}));
}

TEST(Device, RefusesUseAfterAMove) {
  Device device = Device::cpu();
  const Device moved = std::move(device);
  EXPECT_TRUE(moved.is_cpu());
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_TRUE(refuses([&] { device.synchronize(); }, {"moved from"}));
}

TEST(Profilers, SeeEachLaunchUnderItsPlansName) {
  std::vector<std::string> ranges;
  const Device device = emulator::device({.ranges = &ranges});
  std::vector<std::complex<float>> data(3 * 256);
  Plan<std::complex<float>>(device, {.shape = {3, 256}}, {.max_pass_stages = 4})
      .execute(data.data(), data.data());
  Plan<std::complex<float>>(device, {.shape = {256}}).execute(data.data(), data.data());
  const std::string three = "3 forward fp32 transforms of 256 points";
  EXPECT_THAT(ranges, testing::ElementsAre(three, three, "1 forward fp32 transform of 256 points"));
}

DEVICE_TEST(Description, NamesTheProblemAndTheDevice, everywhere(both({8}))) {
  const std::string precision = sizeof(Real) == 4 ? "fp32" : "fp64";
  EXPECT_THAT(Plan<Complex>(device(), {.shape = {10, 100, length()}}).describe(),
              testing::StartsWith("1000 forward " + precision + " transforms of 256 points on " +
                                  device().name() + "\n  "));
}

}  // namespace
}  // namespace stagefft::test
