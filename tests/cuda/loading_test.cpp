// What a program does on machines that lack some part of CUDA.

#include <cuda.h>
#include <dlfcn.h>

#include "fft/cuda/nvrtc.hpp"
#include "tests/examples/programs.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::filesystem::path stand_in_folder() { return test_directory() / "cuda/stand_in"; }

/// With the stand-in for the driver, expects both ways of asking for a GPU to give the reason.
void expect_reason(const char* gpu, const std::vector<std::string>& phrases,
                   const char* cuda_version = nullptr) {
  expect_in_new_process([&] {
    setenv("STAND_IN_GPU", gpu, 1);
    if (cuda_version != nullptr) setenv("STAND_IN_CUDA", cuda_version, 1);
    ASSERT_NE(dlopen((stand_in_folder() / "libcuda.so.1").c_str(), RTLD_NOW), nullptr);
    EXPECT_TRUE(refuses([] { Device::cuda(); }, phrases));
    const Device best = Device::best();
    EXPECT_TRUE(best.is_cpu());
    for (const std::string& phrase : phrases) EXPECT_THAT(best.why_cpu(), HasSubstr(phrase));
    EXPECT_EQ(why_no_gpu().has_value(), std::string(gpu) == "none");
  });
}

TEST(CudaLoading, NamesAMissingGpu) { expect_reason("none", {"no device"}); }
TEST(CudaLoading, NamesABrokenDriver) { expect_reason("broken", {"driver cannot start"}); }
TEST(CudaLoading, NamesAnOldGpu) { expect_reason("70", {"A Stand-in is sm_70", "sm_75"}); }
TEST(CudaLoading, NamesAnUnknownGpu) { expect_reason("990", {"sm_990", "NVRTC", "not know"}); }
TEST(CudaLoading, NamesAContextThatFails) { expect_reason("90", {"cannot start A Stand-in"}); }

TEST(CudaLoading, NamesAMissingNvrtc) {
  if (CUDA_VERSION < 13000 || dlopen("libnvrtc.so.12", RTLD_LAZY) != nullptr) {
    GTEST_SKIP() << "this needs a machine without the NVRTC of CUDA 12";
  }
  expect_reason("90", {"NVRTC is missing", "12.8 to 12.x", "libnvrtc.so.12"}, "12040");
}

TEST(CudaLoading, RefusesALibraryThatIsNotNvrtc) {
  EXPECT_TRUE(refuses([] { cuda::Nvrtc("libm.so.6"); }, {"libm.so.6", "nvrtcVersion"}));
}

TEST(CudaLoading, IsNotNeededToStartAProgram) {
  const Outcome libraries = run_command({"ldd", test_directory() / "../examples/poisson"});
  EXPECT_THAT(libraries.text, HasSubstr("libstdc++"));
  EXPECT_THAT(libraries.text, Not(testing::ContainsRegex("lib(cuda|nvrtc)")));
}

TEST(CudaLoading, IsExplainedByTheDemo) {
  const Outcome demo = run_command({"env", "STAND_IN_GPU=70",
                                    "LD_PRELOAD=" + (stand_in_folder() / "libcuda.so.1").string(),
                                    test_directory() / "../examples/demo"});
  EXPECT_EQ(demo.status, 0);
  EXPECT_THAT(demo.text, HasSubstr("no GPU is used: GPU 0: A Stand-in is sm_70"));
}

}  // namespace
}  // namespace stagefft::test
