# One executable holds every test. Each directory adds its sources to it.
find_package(GTest REQUIRED)
add_executable(stagefft_tests)
target_link_libraries(stagefft_tests PRIVATE stagefft stagefft_reference GTest::gmock_main)
target_compile_definitions(stagefft_tests PRIVATE STAGEFFT_CUDA=$<BOOL:${STAGEFFT_CUDA}>)

# A process for each test would start CUDA and compile its kernels over and over, so ctest runs a few
# shards instead. Suites named Huge* need much of a GPU's memory, and run alone.
set(shards 4)
foreach(shard RANGE 1 ${shards})
  math(EXPR index "${shard} - 1")
  add_test(NAME shard_${shard} COMMAND stagefft_tests --gtest_brief=1 --gtest_filter=-Huge*)
  set_tests_properties(shard_${shard} PROPERTIES
                       ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
endforeach()
add_test(NAME huge COMMAND stagefft_tests --gtest_brief=1 --gtest_filter=Huge*)
set_tests_properties(huge PROPERTIES RUN_SERIAL ON)

add_subdirectory(support)
add_subdirectory(emulator)
add_subdirectory(cpu)
