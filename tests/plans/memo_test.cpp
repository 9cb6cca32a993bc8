#include "plans/base/memo.hpp"

#include <gtest/gtest.h>

#include <cstddef>

namespace stagefft::plans {
namespace {

TEST(Memo, ComputesAgainOnlyWhatWasLongestUnused) {
  Memo<std::size_t, std::size_t> memo;
  std::size_t calls = 0;
  const auto get = [&](std::size_t key) { return memo.get(key, [&] { return calls++; }); };
  constexpr std::size_t capacity = decltype(memo)::capacity;
  for (std::size_t key = 0; key < capacity; ++key) EXPECT_EQ(get(key), key);
  EXPECT_EQ(get(0), 0U);
  EXPECT_EQ(get(capacity), capacity);
  EXPECT_EQ(get(0), 0U);
  EXPECT_EQ(get(1), capacity + 1);
}

}  // namespace
}  // namespace stagefft::plans
