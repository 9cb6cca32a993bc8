#include <cmath>
#include <future>
#include <latch>

#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

constexpr std::size_t thread_count = 8;

/// The results of `work(0)`, `work(1)` and so on, each on its own thread, all started together.
template <class Real>
std::vector<Values<Real>> in_parallel(const std::function<Values<Real>(std::size_t)>& work) {
  std::latch start(thread_count);
  std::vector<std::future<Values<Real>>> running;
  running.reserve(thread_count);
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    running.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      return work(thread);
    }));
  }
  std::vector<Values<Real>> results;
  results.reserve(thread_count);
  for (auto& result : running) results.push_back(result.get());
  return results;
}

DEVICE_TEST(Threads, ShareOnePlanWithAStreamEach,
            {.cpu = short_and_long(), .cuda = short_and_long()}) {
  const std::int64_t rows = (1 << 18) / length();
  const Plan<Complex> plan(
      device(), {.shape = {rows, length()}, .scale = 1 / std::sqrt(static_cast<double>(length()))});
  // Runs are queued back to back, so that the streams' work overlaps.
  const auto work = [&](std::size_t thread) {
    const auto stream = make_stream();
    Buffer<Complex> data(device(), noise<Real>(1 << 18, thread), stream.get());
    for (int run = 0; run < 25; ++run) {
      plan.execute(data.data(), data.data(), {.stream = stream.get()});
    }
    return data.to_host(stream.get());
  };

  const std::vector<Values<Real>> results = in_parallel<Real>(work);
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    EXPECT_TRUE(same_bits(results[thread], work(thread))) << "thread " << thread;
  }
}

// In a new process, so that pairs of threads race to compile the same kernels and fill the same
// tables.
DEVICE_TEST(Threads, MakePlansAtOnce, {.cpu = once(), .cuda = once()}) {
  expect_in_new_process([&] {
    const auto problem = [](std::size_t thread) {
      return Problem{.shape = {2, 8192 << (thread / 2)}};
    };
    const auto input = [](std::size_t thread) {
      return noise<Real>(16384U << (thread / 2), thread);
    };
    const std::vector<Values<Real>> results = in_parallel<Real>([&](std::size_t thread) {
      const Plan<Complex> plan(device(), problem(thread));
      Buffer<Complex> data(device(), input(thread));
      plan.execute(data.data(), data.data());
      return data.to_host();
    });
    for (std::size_t thread = 0; thread < thread_count; ++thread) {
      EXPECT_TRUE(is_transform_of(results[thread], input(thread), problem(thread)));
    }
  });
}

}  // namespace
}  // namespace stagefft::test
