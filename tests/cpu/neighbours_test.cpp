// The library's threads inside a program that forks, has threads of its own, or is short of cores.

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "tests/examples/programs.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

using Complex32 = std::complex<float>;

/// Transforms rows of ones.
class Rows {
 public:
  Rows(std::int64_t count, int threads)
      : plan_(Device::cpu(), {.shape = {count, 1024}}, {.threads = threads}),
        in_(static_cast<std::size_t>(count * 1024), 1),
        out_(in_.size()) {}

  [[nodiscard]] bool come_out_right() {
    std::ranges::fill(out_, 0);
    plan_.execute(in_.data(), out_.data());
    return std::ranges::count(out_, 1024.0F) == std::ssize(out_) / 1024;
  }

 private:
  Plan<Complex32> plan_;
  Values<float> in_;
  Values<float> out_;
};

/// The ids of all but the calling one.
std::set<pid_t> other_threads() {
  std::set<pid_t> ids;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    ids.insert(std::stoi(entry.path().filename()));
  }
  ids.erase(gettid());
  return ids;
}

/// Gives up after 20 seconds.
bool holds_in_a_fork(const std::function<bool()>& condition) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(condition() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

// A signal handler that never returns stands in for a core that other processes have taken.
TEST(CpuWorkers, AreNotWaitedForIfTheyHaveNoCore) {
  expect_in_new_process([] {
    Rows rows(256, 4);
    ASSERT_TRUE(rows.come_out_right());
    static std::atomic<std::size_t> stopped = 0;
    std::signal(SIGUSR1, [](int) {  // NOLINT(bugprone-signal-handler)
      for (++stopped;;) pause();
    });
    const std::set<pid_t> workers = other_threads();
    ASSERT_EQ(workers.size(), 3U);
    alarm(20);
    for (const pid_t id : workers) tgkill(getpid(), id, SIGUSR1);
    while (stopped < workers.size()) std::this_thread::yield();
    for (int run = 0; run < 3; ++run) EXPECT_TRUE(rows.come_out_right());
  });
}

TEST(CpuWorkers, AreMadeOnce) {
  expect_in_new_process([] {
    Rows many(256, 16);
    Rows few(32, 16);
    ASSERT_TRUE(many.come_out_right());
    const std::set<pid_t> workers = other_threads();
    EXPECT_EQ(workers.size(), 15U);
    for (int run = 0; run < 10; ++run) {
      EXPECT_TRUE(few.come_out_right() && many.come_out_right());
      std::jthread([&] { EXPECT_TRUE(many.come_out_right()); }).join();
    }
    EXPECT_THAT(other_threads(), testing::IsSupersetOf(workers));
    EXPECT_LE(other_threads().size(), workers.size() + 1);  // a joined thread may linger
  });
}

TEST(CpuWorkers, StartAfreshInAForkOfAProgramThatUsesOpenMp) {
  expect_in_new_process([] {
    std::atomic<int> team = 0;
#pragma omp parallel num_threads(2) default(none) shared(team)
    ++team;
    ASSERT_EQ(team, 2);
    omp_set_num_threads(2);
    EXPECT_TRUE(holds_in_a_fork([] { return Rows(256, 0).come_out_right(); }));
    EXPECT_TRUE(holds_in_a_fork([] {
      const std::vector<float> taps{2};
      std::vector<float> data(1 << 20, 1);
      Pipeline<float>(Device::cpu(), {.shape = {1 << 20}}, {Convolve{taps}})
          .execute(data.data(), data.data());
      return data.back() == 2 && other_threads().size() == 1;
    }));
  });
}

TEST(CpuWorkers, AreNotWaitedForInAForkDuringAnExecution) {
  const std::jthread busy([](const std::stop_token& stop) {
    for (Rows rows(256, 3); !stop.stop_requested();) EXPECT_TRUE(rows.come_out_right());
  });
  Rows rows(256, 3);
  for (int child = 0; child < 10; ++child) {
    EXPECT_TRUE(rows.come_out_right());
    EXPECT_TRUE(holds_in_a_fork([&] { return rows.come_out_right(); }));
  }
}

TEST(CpuWorkers, AreFewerIfNoMoreCanStart) {
  expect_in_new_process([] {
    Rows rows(1024, 64);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_AS, &usual), 0);
    const rlimit tight{(pages * static_cast<rlim_t>(getpagesize())) + (40 << 20), usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
    const bool right = rows.come_out_right();
    ASSERT_EQ(setrlimit(RLIMIT_AS, &usual), 0);
    EXPECT_TRUE(right);
    EXPECT_LT(other_threads().size(), 63U);
    EXPECT_TRUE(rows.come_out_right());
    EXPECT_EQ(other_threads().size(), 63U);
  });
}

TEST(CpuWorkers, AreNotAddedToTheProgramsOwnParallelRegion) {
  expect_in_new_process([] {
    std::atomic<int> right = 0;
#pragma omp parallel num_threads(2) default(none) shared(right)
    right += Rows(256, 4).come_out_right() ? 1 : 0;
    EXPECT_EQ(right, 2);
    EXPECT_EQ(other_threads().size(), 1U);
  });
}

TEST(CpuWorkers, MayUseEveryCoreThoughTheirFirstCallerIsPinned) {
  expect_in_new_process([] {
    cpu_set_t all{};
    ASSERT_EQ(sched_getaffinity(0, sizeof(all), &all), 0);
    std::jthread([&] {
      cpu_set_t cores{};
      CPU_SET(static_cast<std::size_t>(sched_getcpu()), &cores);
      ASSERT_EQ(sched_setaffinity(0, sizeof(cores), &cores), 0);
      EXPECT_TRUE(Rows(256, 2).come_out_right());
      for (const pid_t id : other_threads()) {
        ASSERT_EQ(sched_getaffinity(id, sizeof(cores), &cores), 0);
        EXPECT_TRUE(CPU_EQUAL(&cores, &all));
      }
    }).join();
  });
}

TEST(CpuWorkers, MayUseTheirCallersCoresThoughTheMainThreadIsPinned) {
  expect_in_new_process([] {
    cpu_set_t all{};
    cpu_set_t cores{};
    ASSERT_EQ(sched_getaffinity(0, sizeof(all), &all), 0);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &cores);
    std::jthread([&] {
      ASSERT_EQ(sched_setaffinity(getpid(), sizeof(cores), &cores), 0);
      EXPECT_TRUE(Rows(256, 2).come_out_right());
      std::set<pid_t> workers = other_threads();
      workers.erase(getpid());
      ASSERT_EQ(sched_getaffinity(*workers.begin(), sizeof(cores), &cores), 0);
      EXPECT_TRUE(CPU_EQUAL(&cores, &all));
    }).join();
  });
}

// Otherwise a program whose own threads all call pthread_exit would never end.
TEST(CpuWorkers, EndWhenLongIdleAndStartAgain) {
  expect_in_new_process([] {
    Rows rows(256, 3);
    ASSERT_TRUE(rows.come_out_right());
    alarm(60);
    while (!other_threads().empty()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_TRUE(rows.come_out_right());
    EXPECT_EQ(other_threads().size(), 2U);
  });
}

TEST(CpuWorkers, KeepTheirCodeWhenAPluginIsClosed) {
  expect_in_new_process([] {
    const std::filesystem::path file = test_directory() / "cpu/libstagefft_plugin.so";
    void* const plugin = dlopen(file.c_str(), RTLD_NOW);
    ASSERT_NE(plugin, nullptr) << dlerror();
    EXPECT_EQ(reinterpret_cast<float (*)()>(dlsym(plugin, "transform_on_two_threads"))(), 1024);
    dlclose(plugin);
    EXPECT_NE(dlopen(file.c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
  });
}

TEST(CpuWorkers, RoundAsTheirCallerDoes) {
  const Values<float> input = noise<float>(1 << 22, 1);
  const auto solve_on = [&](int threads, int rounding) {
    const Plan<Complex32> plan(Device::cpu(), {.shape = {4096, 1024}}, {.threads = threads});
    Values<float> output(input.size());
    std::fesetround(rounding);
    plan.execute(input.data(), output.data());
    std::fesetround(FE_TONEAREST);
    return output;
  };
  const Values<float> nearest = solve_on(2, FE_TONEAREST);
  const Values<float> upward = solve_on(1, FE_UPWARD);
  EXPECT_FALSE(upward == nearest);
  EXPECT_TRUE(solve_on(2, FE_UPWARD) == upward);
}

TEST(CpuWorkers, AreAtMostMaxThreadsWhateverOpenMpSays) {
  const int original = omp_get_max_threads();
  omp_set_num_threads(2000);
  EXPECT_THAT(Plan<Complex32>(Device::cpu(), {.shape = {1 << 20, 1024}}).describe(),
              testing::HasSubstr("on 1024 threads"));
  omp_set_num_threads(original);
}

}  // namespace
}  // namespace stagefft::test
