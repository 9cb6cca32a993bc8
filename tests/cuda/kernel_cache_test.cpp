// Kernels through the disk cache.

#include <cuda_runtime_api.h>
#include <sys/stat.h>

#include <fstream>
#include <map>
#include <set>

#include "fft/cuda/compiler.hpp"
#include "tests/examples/programs.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/schedules.hpp"

namespace stagefft::test {
namespace {

namespace fs = std::filesystem;

int compilations = 0;

/// The one that the library would use, unless STAGEFFT_TEST_NVRTC names the file of another.
const cuda::Nvrtc& real_nvrtc() {
  const char* const file = std::getenv("STAGEFFT_TEST_NVRTC");
  static const cuda::Nvrtc nvrtc =
      file != nullptr ? cuda::Nvrtc(file) : cuda::find_nvrtc(CUDART_VERSION);
  return nvrtc;
}

class CachedKernels : public WithFiles {
 protected:
  CachedKernels() {
    nvrtc.compile_program = [](nvrtcProgram program, int count, const char* const* options) {
      ++compilations;
      return real_nvrtc().compile_program(program, count, options);
    };
    compilations = 0;
  }

  static gpu::Kernel kernel_with(const std::string& source) {
    const plans::Transform transform =
        plans::validate({.shape = {3, 4}}, {}, {Fft{}, Function{source}});
    return gpu::kernels_for(default_schedule(transform, h100)).at(0);
  }

  const std::string identity = "float2 apply(float2 value, long long, long long) { return value; }";
  cuda::Nvrtc nvrtc = real_nvrtc();
};

TEST_F(CachedKernels, AreCompiledOnce) {
  const cuda::Compiler compiler(nvrtc, {90});
  const cuda::Binary first = compiler.compile(kernel_with(identity), gpu::DiskCache(path("cache")));
  const cuda::Binary again = compiler.compile(kernel_with(identity), gpu::DiskCache(path("cache")));
  EXPECT_EQ(compilations, 1);
  EXPECT_THAT(again.code, testing::StartsWith("\177ELF"));
  EXPECT_TRUE(again.code == first.code);
  EXPECT_EQ(again.symbol, first.symbol);
}

TEST_F(CachedKernels, HaveAKeyForEverythingThatDecidesTheCode) {
  const gpu::Kernel kernel = kernel_with(identity);
  gpu::Kernel renamed = kernel;
  renamed.name += " ";
  cuda::Nvrtc patched = nvrtc;
  patched.identity += "0";
  const std::set keys = {cuda::Compiler(nvrtc, {90}).cache_key(kernel),
                         cuda::Compiler(nvrtc, {90}).cache_key(renamed),
                         cuda::Compiler(nvrtc, {90}).cache_key(kernel_with(identity + ";")),
                         cuda::Compiler(nvrtc, {90, true}).cache_key(kernel),
                         cuda::Compiler(nvrtc, {80}).cache_key(kernel),
                         cuda::Compiler(patched, {90}).cache_key(kernel)};
  EXPECT_EQ(keys.size(), 6U);
  EXPECT_THAT(*keys.begin(), testing::ContainsRegex("fmad=false.*headers [0-9]{10}"));
}

TEST_F(CachedKernels, FollowAFileThatAFunctionIncludes) {
  const cuda::Compiler compiler(nvrtc, {90});
  const gpu::DiskCache cache(path("cache"));
  const gpu::Kernel kernel = kernel_with(" #\tinclude \"" + path("apply.h") + "\"");
  std::ofstream(path("apply.h")) << identity;
  const std::string before = compiler.compile(kernel, cache).code;
  std::ofstream(path("apply.h")) << "float2 apply(float2, long long, long long) { return {}; }";
  EXPECT_FALSE(compiler.compile(kernel, cache).code == before);
}

/// Storing a kernel again would give its file another inode.
std::map<fs::path, ino_t> files_in(const fs::path& folder) {
  std::map<fs::path, ino_t> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    struct stat status{};
    if (entry.is_regular_file() && stat(entry.path().c_str(), &status) == 0) {
      files[entry.path()] = status.st_ino;
    }
  }
  return files;
}

DEVICE_TEST(SecondProcess, CompilesNothing, {.cuda = once()}) {
  const fs::path home = testing::TempDir() + "stagefft-home-" + std::to_string(getpid());
  fs::create_directories(home);
  const auto run = [&] {
    const Outcome outcome = run_command(
        {"env", "-u", "STAGEFFT_CACHE_DIR", "-u", "XDG_CACHE_HOME", "-u", "CUDA_CACHE_PATH", "-u",
         "CUDA_CACHE_DISABLE", "HOME=" + home.string(), test_directory() / "../examples/poisson"});
    EXPECT_EQ(outcome.status, 0) << outcome.text;
    return files_in(home);
  };
  const auto first = run();
  EXPECT_GT(first.size(), 2U);
  for (const auto& [file, inode] : first) {
    EXPECT_THAT(file.string(), testing::HasSubstr("/.cache/stagefft/")) << "as in NVRTC's cache";
  }
  EXPECT_EQ(run(), first);

  for (const auto& [file, inode] : first) fs::resize_file(file, fs::file_size(file) / 2);
  EXPECT_NE(run(), first) << "damaged entries are replaced";
  fs::remove_all(home);
}

}  // namespace
}  // namespace stagefft::test
