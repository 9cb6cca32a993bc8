#include <gmock/gmock.h>

#include "tests/support/fixture.hpp"

// With the status STAGEFFT_SKIPPED, ctest reports a shard as skipped. A failure never gives it.
int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (RUN_ALL_TESTS() != 0) return EXIT_FAILURE;
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  const bool all_skipped = tests.skipped_test_count() > 0 && tests.successful_test_count() == 0;
  return all_skipped && stagefft::test::why_no_gpu() ? STAGEFFT_SKIPPED : EXIT_SUCCESS;
}
