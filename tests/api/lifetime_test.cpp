// Plans are values: they can be copied, moved and dropped at any time, and leave nothing behind.

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "reference/norms.hpp"
#include "tests/support/fixture.hpp"

namespace stagefft::test {
namespace {

DEVICE_TEST(Plans, WorkThroughCopiesAndMoves, everywhere({.fp32 = {8}})) {
  const Problem problem{.shape = {3, length()}};
  auto original = std::make_unique<Plan<Complex>>(device(), problem);
  Plan<Complex> copy = *original;
  original.reset();
  const Plan<Complex> moved = std::move(copy);

  EXPECT_TRUE(matches_fftw<Real>(device(), problem, Placement::out_of_place,
                                 [&](const Complex* in, Complex* out) { moved.execute(in, out); }));
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_TRUE(refuses([&] { copy.execute(nullptr, nullptr); }, {"moved from"}));
}

/// A convolution, which owns a filter besides what a Plan does, with an impulse at 1.
template <class Complex>
Pipeline<Complex> delay(const Device& device, std::int64_t length) {
  const std::vector<float> taps{0, 1};
  return {device, {.shape = {length}}, {Convolve{taps}}};
}

template <class Real>
void expect_delay(const Device& device, const Pipeline<std::complex<Real>>& pipeline,
                  std::int64_t length) {
  Values<Real> values = noise<Real>(static_cast<std::size_t>(length), 1);
  Buffer<std::complex<Real>> data(device, values);
  pipeline.execute(data.data(), data.data());
  std::ranges::rotate(values, values.end() - 1);
  EXPECT_LE(reference::relative_error(data.to_host(), values),
            std::sqrt(3) * tolerance<Real>({.shape = {length}}));
}

DEVICE_TEST(Pipelines, WorkThroughCopiesAndMoves, everywhere({.fp32 = {8}})) {
  auto original = std::make_unique<Pipeline<Complex>>(delay<Complex>(device(), length()));
  Pipeline<Complex> copy = *original;
  original.reset();
  const Pipeline<Complex> moved = std::move(copy);
  expect_delay<Real>(device(), moved, length());
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_TRUE(refuses([&] { copy.execute(nullptr, nullptr); }, {"Pipeline has been moved from"}));
}

DEVICE_TEST(Plans, MayStayInStaticStorageUntilExit,
            {.cpu = {.fp32 = {16}}, .cuda = {.fp32 = {16}}}) {
  expect_in_new_process([&] {
    const Problem problem{.shape = {3, length()}};
    // Made before the plans, so destroyed after any static that planning makes.
    static std::optional<Plan<Complex>> kept;
    static std::optional<Pipeline<Complex>> kept_pipeline;
    const Plan<Complex>& plan = kept.emplace(device(), problem);
    EXPECT_TRUE(
        matches_fftw<Real>(device(), problem, Placement::in_place,
                           [&](const Complex* in, Complex* out) { plan.execute(in, out); }));
    expect_delay<Real>(device(), kept_pipeline.emplace(delay<Complex>(device(), length())),
                       length());
  });
}

std::int64_t heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

// A GPU's free memory depends on other processes, so it is not read. Instead each run there takes
// 16 MiB of workspace, and leaking that would exhaust the card.
DEVICE_TEST(Plans, LeaveNoMemoryBehind, {.cpu = {.fp32 = {8}}, .cuda = {.fp32 = {20}}}) {
  constexpr int plans = 10'000;
  const Problem problem{.shape = {2, length()}};
  Buffer<Complex> data(device(), Values<Real>(static_cast<std::size_t>(2 * length())));
  const auto cycle = [&](int count) {
    for (int index = 1; index <= count; ++index) {
      Plan<Complex>(device(), problem).execute(data.data(), data.data());
      if (index % 50 == 0) device().synchronize();
    }
  };

  cycle(100);
  const std::int64_t before = heap_bytes();
  {
    // Keeps the workspace pool, which is slow to set up, for all but the last few.
    const Plan<Complex> survivor(device(), problem);
    cycle(plans - 100);
  }
  cycle(100);
  // The smallest block that malloc gives is 32 bytes.
  EXPECT_LT(heap_bytes() - before, 24 * plans);
}

// An emulated GPU's memory is on the heap, filters and workspaces included.
DEVICE_TEST(Pipelines, LeaveNoMemoryBehind, {.cpu = {.fp32 = {8}}, .emulated = {.fp32 = {8}}}) {
  constexpr int plans = 1000;
  const auto cycle = [&](int count) {
    for (; count > 0; --count)
      expect_delay<Real>(device(), delay<Complex>(device(), length()), length());
  };
  cycle(100);
  const std::int64_t before = heap_bytes();
  cycle(plans);
  EXPECT_LT(heap_bytes() - before, 24 * plans);
}

DEVICE_TEST(Plans, ReportRunningOutOfHostMemory, {.cpu = {.fp32 = {22}}}) {
  expect_in_new_process([&] {
    const Problem problem{.shape = {length()}};
    check<Real>({.shape = {4, 1 << 16}});  // starts the threads
    const Plan<Complex> plan(device(), problem);
    Buffer<Complex> data(device(), static_cast<std::size_t>(length()));

    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_AS, &usual), 0);
    const rlimit no_more{.rlim_cur = 0, .rlim_max = usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &no_more), 0);
    const std::int64_t before = heap_bytes();
    EXPECT_TRUE(refuses([&] { plan.execute(data.data(), data.data()); }, {"out of memory"}));
    EXPECT_TRUE(refuses([&] { Plan<Complex>(device(), {.shape = {1 << 30}}); }, {"out of memory"}));
    EXPECT_LT(heap_bytes() - before, 64 << 10);  // malloc keeps some small blocks for reuse
    ASSERT_EQ(setrlimit(RLIMIT_AS, &usual), 0);
    check<Real>({.shape = {3, 1 << 16}});
  });
}

}  // namespace
}  // namespace stagefft::test
