#include "fft/cpu/base/team.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>
#include <vector>

#include "fft/cpu/base/parallel_for.hpp"

namespace stagefft::test {
namespace {

TEST(CpuTeams, RunEachTaskOnceForSeveralCallersAtOnce) {
  const auto call = [](int threads) {
    for (std::size_t round = 0; round < 2000; ++round) {
      std::vector<int> runs(round % 23);
      std::vector<std::atomic_flag> busy(static_cast<std::size_t>(threads));
      cpu::parallel_for(std::ssize(runs), threads, [&](std::int64_t task, int thread) noexcept {
        EXPECT_FALSE(busy[thread].test_and_set());
        if (round % 50 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
        ++runs[task];
        busy[thread].clear();
      });
      ASSERT_THAT(runs, testing::Each(1));
    }
  };
  const std::array callers = {std::jthread(call, 2), std::jthread(call, 3), std::jthread(call, 9)};
}

// No processor at hand shows a missing fence, so counters stand in for the stores and the fences.
TEST(CpuTeams, FenceTheStoresOfEveryThread) {
  static std::atomic<int> begun;
  static std::atomic<int> unfenced;
  static thread_local int own = 0;
  begun = unfenced = 0;
  const auto run = [](const void* /*body*/, int /*thread*/, cpu::TaskQueue& tasks) noexcept {
    while (tasks.take()) {
      ++own;
      ++unfenced;
      for (++begun; begun < 3;) std::this_thread::yield();  // so that each thread gets one
    }
  };
  cpu::run_on_team({.tasks = 3, .threads = 3, .run = run, .body = nullptr, .fence = [] {
                      unfenced -= std::exchange(own, 0);
                    }});
  EXPECT_EQ(begun, 3);
  EXPECT_EQ(unfenced, 0);
}

}  // namespace
}  // namespace stagefft::test
