#include "fft/gpu/disk_cache.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "plans/base/text.hpp"
#include "tests/examples/programs.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

namespace fs = std::filesystem;
using gpu::DiskCache;

class DiskCaches : public WithFiles {
 protected:
  [[nodiscard]] fs::path root() const { return path("a/b"); }
  [[nodiscard]] fs::path folder() const { return root() / text("kernels-", geteuid()); }
  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(folder()), {}};
  }
  static bool works(const DiskCache& cache) {
    cache.store("key", "value");
    return cache.find("key") == "value";
  }
};

TEST_F(DiskCaches, GiveBackWhatAnotherStored) {
  const std::string bytes("a\0\n\xff", 4);
  DiskCache(root()).store("key", bytes);
  EXPECT_EQ(DiskCache(root()).find("key"), bytes);
  EXPECT_EQ(DiskCache(root()).find("ke"), std::nullopt);
}

TEST_F(DiskCaches, MissAnEntryWithAnyDamageAndReplaceIt) {
  const DiskCache cache(root());
  cache.store("key", "value");
  const fs::path file = files().at(0);
  const std::string whole = text(std::ifstream(file).rdbuf());
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, at), whole + whole[at]}) {
      std::ofstream(file) << damaged;
      EXPECT_EQ(cache.find("key"), std::nullopt) << damaged;
    }
  }
  fs::remove(file);
  ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  EXPECT_EQ(cache.find("key"), std::nullopt);
  EXPECT_TRUE(works(cache));
}

TEST_F(DiskCaches, TellApartKeysWhoseNamesCollide) {
  const DiskCache cache(root());
  cache.store("key", "value");
  const fs::path first = files().at(0);
  fs::remove(first);
  cache.store("keyv", "alue");
  fs::rename(files().at(0), first);
  EXPECT_EQ(cache.find("key"), std::nullopt);
}

TEST_F(DiskCaches, DropWhatWasUsedLongestAgo) {
  const DiskCache cache(root(), 3500);
  std::ofstream(folder() / "notes") << std::string(5000, 'n');
  for (int number = 0; number < 10; ++number) {
    // The clock may be too coarse to tell the files' ages apart.
    for (const fs::path& file : files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
    }
    EXPECT_EQ(cache.find("0").has_value(), number > 0);
    cache.store(text(number), std::string(1000, 'x'));
  }
  EXPECT_EQ(files().size(), 4U);
  for (const char* key : {"0", "8", "9"}) EXPECT_TRUE(cache.find(key)) << key;
  EXPECT_TRUE(fs::exists(folder() / "notes"));
}

TEST_F(DiskCaches, AreSharedByWritersAndReadersAtOnce) {
  const auto use = [&](int first) {
    const DiskCache cache(root(), 1 << 20);
    for (int turn = first; turn < first + 100; ++turn) {
      const std::string key = text(turn % 7);
      const std::string value(200'000, key[0]);
      EXPECT_TRUE(cache.find(key).value_or(value) == value);
      cache.store(key, value);
    }
  };
  {
    const std::array threads = {std::jthread(use, 0), std::jthread(use, 1), std::jthread(use, 3)};
  }
  EXPECT_THAT(files().size(), testing::AllOf(testing::Ge(1U), testing::Le(5U)));
}

TEST_F(DiskCaches, UseOnlyAFolderThatIsTheUsersAlone) {
  EXPECT_TRUE(works(DiskCache(root())));
  EXPECT_EQ(fs::status(folder()).permissions(), fs::perms::owner_all);
  fs::permissions(folder(), fs::perms::group_write, fs::perm_options::add);
  EXPECT_FALSE(works(DiskCache(root())));

  fs::permissions(folder(), fs::perms::owner_all);
  fs::rename(folder(), path("elsewhere"));
  fs::create_symlink(path("elsewhere"), folder());
  EXPECT_FALSE(works(DiskCache(root())));

  fs::remove(folder());
  fs::rename(path("elsewhere"), folder());
  if (chown(folder().c_str(), geteuid() + 1, getegid()) == 0) {  // which only root may do
    EXPECT_FALSE(works(DiskCache(root())));
  }
}

TEST_F(DiskCaches, OnlyMissOnADiskThatCannotBeWritten) {
  EXPECT_FALSE(works(DiskCache(write("file", std::vector<char>(1)))));
  expect_in_new_process([&] {
    const DiskCache cache(root());
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full{10, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    const bool worked = works(cache);
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_FALSE(worked);
    EXPECT_THAT(files(), testing::IsEmpty());
    fs::remove_all(path(""));
  });
}

TEST_F(DiskCaches, FollowTheEnvironment) {
  expect_in_new_process([&] {
    unsetenv("STAGEFFT_CACHE_DIR");
    setenv("XDG_CACHE_HOME", "not/absolute", 1);
    for (const auto& [name, below] : {std::pair{"HOME", "/.cache/stagefft"},
                                      {"XDG_CACHE_HOME", "/stagefft"},
                                      {"STAGEFFT_CACHE_DIR", ""}}) {
      setenv(name, path(name).c_str(), 1);
      DiskCache::of_user().store(name, "value");
      EXPECT_EQ(DiskCache(path(name) + below).find(name), "value") << name;
    }
    unsetenv("STAGEFFT_CACHE_DIR");
    if (chown(path("XDG_CACHE_HOME").c_str(), geteuid() + 1, getegid()) == 0) {  // as root
      EXPECT_FALSE(works(DiskCache::of_user()));
    }
    setenv("STAGEFFT_CACHE_DIR", "off", 1);
    EXPECT_FALSE(works(DiskCache::of_user()));
    fs::remove_all(path(""));
  });
}

}  // namespace
}  // namespace stagefft::test
