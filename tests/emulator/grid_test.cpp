// The emulator's own checks must be able to fail.

#include "tests/emulator/grid.hpp"

#include <gmock/gmock.h>

namespace stagefft::emulator {
namespace {

using Kernel = void (*)(Hardware&);

Traffic launch(Kernel kernel, int blocks_per_cluster = 1) {
  void* parameter = static_cast<void*>(&kernel);
  Traffic traffic;
  run({.entry = [](Hardware* const* running,
                   void** parameters) { (*static_cast<Kernel*>(parameters[0]))(**running); },
       .parameters = &parameter,
       .shape = {.threads = 64, .shared_bytes = 8192, .blocks_per_cluster = blocks_per_cluster},
       .clusters = {0}},
      &traffic);
  return traffic;
}

auto fails_with(const char* phrase) {
  return testing::ThrowsMessage<std::logic_error>(testing::HasSubstr(phrase));
}

/// Each thread reads what the thread `Distance` away has written.
template <int Distance, void (Hardware::*Barrier)()>
void swap_values(Hardware& gpu) {
  gpu.shared(Access::store, 8 * gpu.thread(), 8);
  (gpu.*Barrier)();
  gpu.shared(Access::load, 8 * (gpu.thread() ^ Distance), 8);
}

TEST(Emulator, CatchesAMissingOrTooWeakBarrier) {
  EXPECT_NO_THROW(launch(swap_values<32, &Hardware::barrier>));
  EXPECT_NO_THROW(launch(swap_values<1, &Hardware::warp_barrier>));
  EXPECT_THAT([] { launch(swap_values<32, &Hardware::warp_barrier>); },
              fails_with("shared memory"));
  EXPECT_THAT([] { launch(swap_values<1, &Hardware::yield>); }, fails_with("race"));
}

TEST(Emulator, CatchesStrayAccessesAndEndlessWaits) {
  const Kernel stray = [](Hardware& gpu) { gpu.shared(Access::store, 8192, 8); };
  const Kernel divergent = [](Hardware& gpu) {
    if (gpu.thread() > 0) gpu.barrier();
  };
  const Kernel spinning = [](Hardware& gpu) {
    while (gpu.thread() == 0) gpu.yield();
  };
  const Kernel hasty = [](Hardware& gpu) { gpu.shared_in_cluster(1, 0, 8); };
  EXPECT_THAT([&] { launch(stray); }, fails_with("outside shared memory"));
  EXPECT_THAT([&] { launch(divergent); }, fails_with("deadlock"));
  EXPECT_THAT([&] { launch(spinning); }, fails_with("no block finishes"));
  EXPECT_THAT([&] { launch(hasty, 2); }, fails_with("may not be open"));
}

TEST(Emulator, CountsBankConflictsAndPartlyUsedSectors) {
  const Traffic traffic = launch([](Hardware& gpu) {
    alignas(32) static const std::array<double, 128> data{};
    gpu.shared(Access::store, 32 * gpu.thread(), 8);
    gpu.global(Access::load, &data[2L * gpu.thread()], 8);
  });
  EXPECT_EQ(traffic.shared_requests, 4);
  EXPECT_EQ(traffic.bank_conflicts, 4 * 3);
  EXPECT_EQ(traffic.requested_bytes, 512);
  EXPECT_EQ(traffic.sector_bytes, 1024);
}

}  // namespace
}  // namespace stagefft::emulator
