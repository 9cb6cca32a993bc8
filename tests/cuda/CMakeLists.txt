target_sources(stagefft_tests PRIVATE
  capture_test.cpp context_test.cpp kernel_cache_test.cpp loading_test.cpp memory_test.cpp
  pool_test.cpp release_test.cpp stream_test.cpp types_test.cpp)

# CUDA 13 moved Thrust and libcu++ into a directory of their own.
find_path(STAGEFFT_CCCL_INCLUDE_DIR thrust/complex.h
          HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
target_include_directories(stagefft_tests SYSTEM PRIVATE ${STAGEFFT_CCCL_INCLUDE_DIR})

add_library(stagefft_stand_in_driver SHARED stand_in/driver.cpp)
target_include_directories(stagefft_stand_in_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(stagefft_stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
add_dependencies(stagefft_tests stagefft_stand_in_driver demo poisson)

# The real shards, under a ctest of their own, on a machine whose only GPU is too old.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/nested/CTestTestfile.cmake
     "include(\"${PROJECT_BINARY_DIR}/tests/CTestTestfile.cmake\")\n")
add_test(NAME unusable_gpu_fails_a_shard
         COMMAND ${CMAKE_CTEST_COMMAND} --test-dir nested --tests-regex ^gpu_1$)
set_tests_properties(unusable_gpu_fails_a_shard PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/stand_in;STAND_IN_GPU=70"
  PASS_REGULAR_EXPRESSION "gpu_1 \\(Failed\\)")
