#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "tests/support/fixture.hpp"
#include "tests/support/guarded_array.hpp"

namespace stagefft::test {
namespace {

static_assert(!std::is_copy_constructible_v<Buffer<int>>);
static_assert(std::is_nothrow_move_constructible_v<Buffer<int>>);

DEVICE_TEST(Buffers, ReturnWhatTheyWereGiven, everywhere(both({0}))) {
  const auto stream = make_stream();
  Buffer<Complex> buffer(device(), noise<Real>(1001, 1));
  EXPECT_EQ(buffer.size(), 1001U);
  EXPECT_TRUE(same_bits(buffer.to_host(), noise<Real>(1001, 1)));

  buffer.copy_from_host(noise<Real>(1001, 2), stream.get());
  Values<Real> host(1001);
  buffer.copy_to_host(host, stream.get());
  EXPECT_TRUE(same_bits(host, noise<Real>(1001, 2)));
}

DEVICE_TEST(Buffers, CopyAfterEarlierWorkOnTheirStream, everywhere({.fp32 = {16}})) {
  const Problem problem{.shape = {4, length()}};
  const Plan<Complex> plan(device(), problem);
  const auto stream = make_stream();
  const Values<Real> input = noise<Real>(static_cast<std::size_t>(4 * length()), 1);
  Buffer<Complex> buffer(device(), input, stream.get());
  plan.execute(buffer.data(), buffer.data(), {.stream = stream.get()});
  EXPECT_TRUE(is_transform_of(buffer.to_host(stream.get()), input, problem));
}

DEVICE_TEST(Buffers, MayBeEmpty, everywhere(once())) {
  const Buffer<int> buffer(device(), 0);
  EXPECT_EQ(buffer.data(), nullptr);
  EXPECT_THAT(buffer.to_host(), testing::IsEmpty());
}

DEVICE_TEST(Buffers, HandTheirMemoryOnWhenMoved, everywhere(once())) {
  const std::vector<int> values{1, 2, 3};
  Buffer<int> first(device(), values);
  const int* const memory = first.data();
  Buffer<int> second = std::move(first);
  EXPECT_EQ(first.size(), 0U);  // NOLINT(bugprone-use-after-move)

  Buffer<int> third(Device::cpu(), 10);
  third = std::move(second);
  EXPECT_EQ(third.data(), memory);
  EXPECT_EQ(third.to_host(), values);
}

DEVICE_TEST(Buffers, RefuseAHostArrayOfAnotherSize, everywhere(once())) {
  const std::vector<int> values{1, 2, 3};
  Buffer<int> buffer(device(), values);
  std::vector<int> longer(4);
  EXPECT_TRUE(refuses([&] { buffer.copy_from_host(longer); }, {"4 elements", "buffer's 3"}));
  EXPECT_TRUE(refuses([&] { buffer.copy_to_host(longer); }, {"4 elements", "buffer's 3"}));
  EXPECT_EQ(buffer.to_host(), values);
  EXPECT_THAT(longer, testing::Each(0));
}

DEVICE_TEST(Buffers, RefuseASizeThatOverflows, everywhere(once())) {
  constexpr std::size_t size = (std::numeric_limits<std::size_t>::max() / sizeof(Complex)) + 2;
  EXPECT_TRUE(
      refuses([&] { Buffer<Complex>(device(), size); }, {std::to_string(size), "overflows"}));
}

DEVICE_TEST(Buffers, ReportRunningOutOfMemory, everywhere(once())) {
  constexpr std::size_t bytes = std::size_t{1} << 60;
  EXPECT_TRUE(
      refuses([&] { Buffer<std::byte>(device(), bytes); }, {std::to_string(bytes) + " bytes"}));
  check<Real>({.shape = {3, 256}});
}

}  // namespace
}  // namespace stagefft::test
