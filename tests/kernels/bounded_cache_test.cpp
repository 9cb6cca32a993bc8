#include "fft/gpu/bounded_cache.hpp"

#include <gtest/gtest.h>

namespace stagefft::gpu {
namespace {

TEST(BoundedCache, LevelsOffAndKeepsWhatIsUsed) {
  BoundedCache<int, int> cache;
  const auto held = cache.add(-1, std::make_shared<const int>(-1), 1000);
  cache.add(-2, std::make_shared<const int>(-2), 10);
  std::size_t removed = 0;
  for (int key = 0; key < 10000; ++key) {
    cache.add(key, std::make_shared<const int>(key), 10);
    ASSERT_NE(cache.find(-2), nullptr) << "it was used just now";
    removed += cache.trim(500).size();
    ASSERT_LE(key + 2 - removed, 50U);
  }
  EXPECT_EQ(cache.find(-1), held);
  EXPECT_EQ(cache.find(0), nullptr);
  EXPECT_NE(cache.find(9999), nullptr);
}

}  // namespace
}  // namespace stagefft::gpu
