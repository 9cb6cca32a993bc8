#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <random>
#include <regex>
#include <thread>

#include <stagefft/tuning.hpp>

#include "plans/base/text.hpp"
#include "plans/problem/validate.hpp"
#include "plans/tuning/table.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::plans {
namespace {

namespace fs = std::filesystem;
using test::refuses;

// Version 1 of the format. Every later library must read this text.
const std::string clean = R"(stagefft tuning 1
# A comment.

device Another GPU
fp64 16/-1/1 3/0/16: stages=4 lines=32 points=4 blocks=8 whole prefetch

device NVIDIA H200
fp32 32768/1/1: stages=15 lines=1 points=32 blocks=4 cluster=8
fp32 65536/64/64 64/1/1: stages=8 lines=16 points=16 blocks=4, stages=8 lines=16 points=16 blocks=4, joined width=16
)";

std::string replaced(const std::string& pattern, const std::string& with) {
  return std::regex_replace(clean, std::regex(pattern), with);
}

/// The same entries as `format` writes them.
std::string in_version_2(std::string contents) {
  for (const auto& [old, now] : std::vector<std::array<const char*, 2>>{
           {"tuning 1", "tuning 2"},
           {"stages=4 lines=32 points=4", "radices=4x4 lines=32 threads=128"},
           {"stages=15 lines=1 points=32", "radices=32x32x32 lines=1 threads=128"},
           {"stages=8 lines=16 points=16", "radices=16x16 lines=16 threads=256"},
           {"stages=12 lines=1 points=16", "radices=16x16x16 lines=1 threads=256"},
           {"stages=11 lines=2 points=16", "radices=16x16x8 lines=2 threads=256"},
           // The first of these has mirror lines, so its first step is half as large.
           {"stages=5 lines=16 points=8 blocks=4,", "radices=4x8 lines=16 threads=64 blocks=4,"},
           {"stages=5 lines=16 points=8", "radices=8x4 lines=16 threads=64"},
           {"stages=6 lines=8 points=8", "radices=8x8 lines=8 threads=64"}}) {
    contents = std::regex_replace(contents, std::regex(old), now);
  }
  return contents + "\nend\n";
}

std::string reformatted(const std::string& contents) {
  return TuningTable::parse(contents, "f").format();
}

TEST(TuningFile, ReadsWhatItWrites) {
  const TuningTable table = TuningTable::parse(clean, "f");
  ASSERT_EQ(table.entries.size(), 3U);
  EXPECT_EQ(table.entries[0].recipe, (Recipe{{{{4, 4}, 5, 128, 8, true, 1, 1, true}}}));
  EXPECT_EQ(table.entries[1].recipe, (Recipe{{{{32, 32, 32}, 0, 128, 4, false, 8, 1, false}}}));
  EXPECT_EQ(table.entries[2].recipe,
            (Recipe{{{{16, 16}, 4, 256, 4}, {{16, 16}, 4, 256, 4}}, true, 16}));
  EXPECT_EQ(table.format(), in_version_2(clean));
}

// Version 1 too.
const std::string real_and_many_axis = R"(stagefft tuning 1

device NVIDIA H200
fp32 64/64/64 x 64/1/1 5/4096/4096: stages=12 lines=1 points=16 blocks=4
fp32 r2c 64/64/33 x 64/1/1: stages=11 lines=2 points=16 blocks=4
fp32 c2r 64/33/64 x 64/1/1: stages=5 lines=16 points=8 blocks=4, stages=6 lines=8 points=8 blocks=4, joined
)";

// Version 1 too.
const std::string fused = R"(stagefft tuning 1

device NVIDIA H200
fp32 r2c 64/1/1 5/64/33 from real int16 to real fp16: stages=5 lines=16 points=8 blocks=4
fp32 64/1/1 from complex int8 to real fp32 summed: stages=6 lines=8 points=8 blocks=4
fp32 64/1/1 5/50/64 from complex fp32 to complex fp32 convolved: stages=6 lines=8 points=8 blocks=4
)";

TEST(TuningFile, ReadsTheEntriesOfPipelines) {
  const TuningTable table = TuningTable::parse(fused, "f");
  EXPECT_EQ(table.format(), in_version_2(fused));
  const auto find = [&](const Problem& problem, ElementType in, ElementType out,
                        const std::vector<Operation>& operations) {
    return table.find("NVIDIA H200", TuningKey::of(validate(problem, {in, out}, operations)));
  };
  const Problem rows{.shape = {5, 64}};
  const std::vector<float> taps(3);
  EXPECT_EQ(find(rows, {Scalar::int16, false}, {Scalar::fp16, false}, {Fft{}, Power{}}),
            &table.entries.at(0));
  EXPECT_EQ(find(rows, {Scalar::int8}, {Scalar::fp32, false}, {Fft{}, Power{}, Sum{0}}),
            &table.entries.at(1));
  EXPECT_EQ(find(rows, {}, {}, {Pad{{50}}, Correlate{taps}}), &table.entries.at(2));
  EXPECT_EQ(find(rows, {}, {}, {Pad{{50}}, Fft{}}), nullptr);
  EXPECT_TRUE(refuses([] { reformatted(std::regex_replace(fused, std::regex("int8"), "fp64")); },
                      {"line 5", "computed in fp32"}));
}

TEST(TuningFile, TellsSumsApartByTheirTerms) {
  const auto sum_of = [](std::int64_t terms, std::int64_t stride) {
    return TuningKey::of(validate({.shape = {terms, 64}, .in_strides = {stride, 1}},
                                  {{Scalar::int8}, {Scalar::fp32, false}},
                                  {Fft{}, Power{}, Sum{0}}));
  };
  TuningTable measured;
  measured.add({"NVIDIA H200", sum_of(9, 64), {{{{8, 8}, 4, 128, 4}}}});
  TuningTable table = TuningTable::parse(measured.format(), "f");
  EXPECT_NE(table.find("NVIDIA H200", sum_of(9, 64)), nullptr);
  EXPECT_EQ(table.find("NVIDIA H200", sum_of(9, 32)), nullptr);
  EXPECT_EQ(table.find("NVIDIA H200", sum_of(1'000'000, 64)), nullptr);

  // An entry of version 1 names no terms. It is kept, and serves the other sums.
  table.merge(TuningTable::parse(fused, "f"));
  ASSERT_EQ(table.entries.size(), 4U);
  EXPECT_EQ(table.find("NVIDIA H200", sum_of(9, 64)), &table.entries.at(0));
  EXPECT_EQ(table.find("NVIDIA H200", sum_of(9, 32)), &table.entries.at(2));
}

TEST(TuningFile, ThatIsCutShortAnywhereIsRefused) {
  const std::string whole = reformatted(clean);
  for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
    EXPECT_TRUE(
        refuses([&] { reformatted(whole.substr(0, size)); }, {size < 18 ? "" : "cut short"}))
        << whole.substr(0, size);
  }
}

TEST(TuningFile, ReadsRealAndManyAxisEntries) {
  const TuningTable table = TuningTable::parse(real_and_many_axis, "f");
  EXPECT_EQ(table.format(), in_version_2(real_and_many_axis));
  const Problem image{.shape = {64, 64}, .axes = {0, 1}};
  EXPECT_EQ(table.find("NVIDIA H200",
                       TuningKey::of(validate(image, Precision::fp32, Kind::real_to_complex))),
            &table.entries.at(1));
  EXPECT_EQ(table.find("NVIDIA H200", TuningKey::of(validate(image, Precision::fp32))), nullptr);
  EXPECT_EQ(table.entries.at(2).recipe.passes.at(0), (Tiling{{4, 8}, 4, 64, 4}));

  const auto edited = [](const char* pattern, const char* with) {
    return reformatted(std::regex_replace(real_and_many_axis, std::regex(pattern), with));
  };
  EXPECT_EQ(edited(" x ", "X"), in_version_2(real_and_many_axis));
  EXPECT_EQ(edited("r2c", "R2C"), in_version_2(real_and_many_axis));
  EXPECT_TRUE(
      refuses([&] { edited("stages=11", "stages=12"); }, {"line 5", "half of it if it is halved"}));
  EXPECT_TRUE(refuses([&] { edited("lines=2 points=16 blocks=4", "$& cluster=2 trade=3"); },
                      {"line 5", "does not suit"}));
  EXPECT_TRUE(refuses([&] { edited("5/4096/4096", "$& x 2/1/1"); }, {"line 4", "at \"x 2/1/1\""}));
}

TEST(TuningFile, ReadsMixedRadices) {
  const std::string mixed = R"(stagefft tuning 2

device NVIDIA H200
fp32 30/42/42 x 42/1/1: radices=15x14x6 lines=2 threads=192 blocks=2

end
)";
  EXPECT_EQ(reformatted(mixed), mixed);
  const auto refused = [&](const char* pattern, const char* with, const char* cause) {
    return refuses([&] { reformatted(std::regex_replace(mixed, std::regex(pattern), with)); },
                   {"line 4", cause});
  };
  EXPECT_TRUE(refused("15x14x6", "14x15x6", "each axis in turn"));
  EXPECT_TRUE(refused("15x14x6", "3x5x2x7x6", "at most 4 steps"));
  EXPECT_TRUE(refused("15x14x6", "210x6", "from 1 to 64"));
  EXPECT_TRUE(refused("192", "200", "whole warps"));
  EXPECT_TRUE(refused("blocks=2", "$& cluster=5", "does not suit"));
  EXPECT_TRUE(refused("blocks=2", "$& cluster=9", "an even number"));
}

TEST(TuningFile, ReadsAsPeopleSaveIt) {
  for (const std::string& contents :
       {"\xEF\xBB\xBF" + clean, replaced("\n", "\r\n"), replaced("\n", "\r"),
        replaced("\n", " \t\n\n  "), "\n" + clean, replaced(" ", "\t "),
        replaced("([=,:/])", " $1 "), replaced("([,:]) ", "$1"), clean.substr(0, clean.size() - 1),
        replaced("stages", "STAGES"), replaced("device", "Device"),
        replaced("stagefft tuning", "StageFFT Tuning"), replaced("fp", "FP"),
        clean + "stagefft tuning 1\n", in_version_2(clean) + in_version_2("stagefft tuning 1\n"),
        "stagefft tuning 2\r\n END \r\n" + clean}) {
    EXPECT_EQ(reformatted(contents), in_version_2(clean)) << contents;
  }
  const TuningTable table = TuningTable::parse(clean, "f");
  EXPECT_EQ(table.find("nvidia  h200", table.entries[1].key), &table.entries[1]);
  EXPECT_EQ(table.find("NVIDIA H100", table.entries[1].key), nullptr);
}

TEST(TuningFile, NamesTheLineAndTheCauseOfDamage) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"", "line 1:", "empty"},
      {"wisdom\n", "line 1:", "starts with"},
      {std::string("\xFF\xFEs\0t\0", 6), "line 1:", "UTF-16"},
      {replaced("tuning 1", "tuning 3"), "line 1:", "version is \"3\""},
      {replaced("tuning 1", "tuning 2"), "line 9:", "cut short"},
      {replaced("tuning 1", "tuning 2") + clean, "line 10:", "cut short"},
      {replaced("device Another GPU", ""), "line 5:", "\"device\" line"},
      {replaced("fp64", "fp16"), "line 5:", R"("fp32" or "fp64")"},
      {replaced("fp64 16", "fp64 15"), "line 5:", "multiply to the length"},
      {replaced("3/0/16:.*", "3/0/16"), "line 5:", "\":\""},
      {replaced("lines=32", "lines=33"), "line 5:", "33 is not a power of two"},
      {replaced("lines=32", "lines=512"), "line 5:", "64 to 1024 threads"},
      {replaced("stages=15", "stages=14"), "line 8:", "multiply to the length"},
      {replaced("stages=15", "stages=99999999999999999999"), "line 8:", "a number from 0 to 30"},
      {replaced("cluster=8", "cluster=8 fast"), "line 8:", "at \"fast\""},
      {replaced("cluster=8", "cluster=8, joined"), "line 8:", "two passes"},
      {clean.substr(0, clean.size() - 30), "line 9:", "expected"}};
  for (const auto& [contents, line, cause] : cases) {
    EXPECT_TRUE(refuses([&] { reformatted(contents); }, {"f, " + line, cause}));
  }
}

TEST(TuningFile, WithRandomDamageIsReadOrRefused) {
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string contents = clean;
    contents.replace(random() % clean.size(), random() % 4, clean, random() % clean.size(),
                     random() % 4);
    std::string read;
    try {
      read = reformatted(contents);
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("f, line "));
      ++refused;
      continue;
    }
    EXPECT_EQ(reformatted(read), read);
  }
  EXPECT_GT(refused, 1000);
}

class TuningOnDisk : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] fs::path path(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] fs::path write(const std::string& name, const std::string& contents) const {
    std::ofstream(path(name)) << contents;
    return path(name);
  }
  static std::string read(const fs::path& file) { return text(std::ifstream(file).rdbuf()); }

 private:
  fs::path folder_ = fs::temp_directory_path() / text("stagefft-tuning-", getpid());
};

TEST_F(TuningOnDisk, SavesWhatItLoaded) {
  const Tuning tuning(write("a", clean));
  EXPECT_EQ(tuning.size(), 3U);
  tuning.save(path("b"));
  EXPECT_EQ(read(path("b")), in_version_2(clean));
}

TEST_F(TuningOnDisk, KeepsTheFilesOtherEntriesAndReplacesItsOwn) {
  const fs::path shared = write("shared", clean);
  fs::create_symlink(shared, path("link"));
  Tuning(write("mine",
               "stagefft tuning 1\ndevice NVIDIA H200\n"
               "fp32 32768/1/1: stages=15 lines=1 points=32 blocks=2 cluster=4\n"))
      .save(path("link"));
  EXPECT_EQ(read(shared),
            in_version_2(replaced("stages=15 lines=1 points=32 blocks=4 cluster=8",
                                  "radices=32x32x32 lines=1 threads=256 blocks=2 cluster=4")));
}

TEST_F(TuningOnDisk, LosesNoEntriesToSaversAtOnce) {
  std::vector<std::future<void>> savers;
  savers.reserve(8);
  for (int number = 0; number < 8; ++number) {
    savers.push_back(std::async(std::launch::async, [&, number] {
      Tuning(write(text(number), replaced("Another", text(number)))).save(path("shared"));
    }));
  }
  for (std::future<void>& saver : savers) saver.get();
  EXPECT_EQ(Tuning(path("shared")).size(), 2U + 8U);
}

TEST_F(TuningOnDisk, ReadsWholeFilesWhileAnotherSaves) {
  const fs::path shared = write("shared", clean);
  auto saver = std::async(std::launch::async, [&] {
    for (int number = 0; number < 50; ++number) {
      Tuning(write("one", replaced("Another", text(number)))).save(shared);
    }
  });
  while (saver.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    ASSERT_GE(Tuning(shared).size(), 3U);
  }
  saver.get();
}

TEST_F(TuningOnDisk, IsSavedThoughTheFolderIsLocked) {
  const int folder = open(path("").c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(flock(folder, LOCK_EX), 0);
  auto saver = std::async(std::launch::async, [&] { Tuning().save(path("file")); });
  EXPECT_EQ(saver.wait_for(std::chrono::seconds(20)), std::future_status::ready);
  close(folder);
  saver.get();
  EXPECT_EQ(std::distance(fs::directory_iterator(path("")), {}), 1) << "no lock file is left";
}

TEST_F(TuningOnDisk, WaitsForItsLockThroughSignals) {
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int) {};
  ASSERT_EQ(sigaction(SIGUSR2, &interrupt, nullptr), 0);
  const int lock = open(write("file.lock", "").c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(flock(lock, LOCK_EX), 0);
  std::jthread saver([&] { Tuning().save(path("file")); });
  for (int signals = 0; signals < 20; ++signals) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    pthread_kill(saver.native_handle(), SIGUSR2);
  }
  EXPECT_FALSE(fs::exists(path("file")));
  close(lock);
  saver.join();
  EXPECT_TRUE(fs::exists(path("file")));
}

TEST_F(TuningOnDisk, IsSavedThroughLinksThatDangle) {
  fs::create_directory(path("sub"));
  fs::create_symlink("sub/second", path("first"));
  fs::create_symlink("../target", path("sub/second"));
  Tuning(write("a", clean)).save(path("first"));
  EXPECT_TRUE(fs::is_symlink(path("first")) && fs::is_symlink(path("sub/second")));
  EXPECT_EQ(Tuning(path("target")).size(), 3U);

  fs::create_symlink("loop", path("loop"));
  EXPECT_TRUE(refuses([&] { Tuning().save(path("loop")); }, {"cannot write", "symbolic links"}));
}

TEST_F(TuningOnDisk, OverwritesNoOtherKindOfFile) {
  EXPECT_TRUE(refuses([&] { Tuning().save(write("notes", "my notes\n")); }, {"notes, line 1"}));
  EXPECT_EQ(read(path("notes")), "my notes\n");
}

TEST_F(TuningOnDisk, SaysWhyAPathIsUnusable) {
  EXPECT_TRUE(refuses([&] { const Tuning tuning(path("absent")); }, {"absent", "No such file"}));
  EXPECT_TRUE(refuses([&] { const Tuning tuning(path("")); }, {"cannot read", "directory"}));
  EXPECT_TRUE(
      refuses([&] { Tuning().save(path("absent/file")); }, {"cannot write", "No such file"}));
  EXPECT_TRUE(
      refuses([&] { const Tuning tuning(write("big", std::string(5 << 20, '#'))); }, {"at most"}));
}

}  // namespace
}  // namespace stagefft::plans
