# One executable holds every test. Each directory adds its sources to it.
find_package(GTest REQUIRED)
add_executable(stagefft_tests main.cpp)
target_link_libraries(stagefft_tests PRIVATE stagefft stagefft_reference GTest::gmock)
set(skipped 77)
target_compile_definitions(stagefft_tests PRIVATE STAGEFFT_CUDA=$<BOOL:${STAGEFFT_CUDA}>
                                                  STAGEFFT_SKIPPED=${skipped})

# Optimising the tests further takes longer than it saves.
target_compile_options(stagefft_tests PRIVATE $<$<CONFIG:Release>:-O1>)

# A process for each test would start CUDA and load its kernels over and over, so ctest runs a few
# shards of those that match a filter. Further arguments are the shards' properties.
function(add_shards name count filter)
  foreach(shard RANGE 1 ${count})
    math(EXPR index "${shard} - 1")
    add_test(NAME ${name}_${shard} COMMAND stagefft_tests --gtest_brief=1 --gtest_filter=${filter})
    set(environment GTEST_TOTAL_SHARDS=${count} GTEST_SHARD_INDEX=${index}
                    STAGEFFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel_cache)
    set_tests_properties(${name}_${shard} PROPERTIES ENVIRONMENT "${environment}" ${ARGN})
  endforeach()
endfunction()

# Many of these share a kernel, which one process compiles only once.
set(spills "*DoNotSpill*:EveryArchitecture.*")
if(STAGEFFT_CUDA)
  add_shards(spills 1 ${spills})
endif()
add_shards(host 8 "-*/cuda_*:${spills}")

if(STAGEFFT_CUDA)
  # These share their kernels through the disk cache.
  add_shards(gpu 16 "*/cuda_*:-Huge*" SKIP_RETURN_CODE ${skipped})
  # Each of these may need most of the GPU's memory.
  add_shards(gpu_huge 1 "Huge*/cuda_*" SKIP_RETURN_CODE ${skipped} RUN_SERIAL ON)
endif()

if(STAGEFFT_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest --quiet WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;STAGEFFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/kernel_cache")
endif()

add_subdirectory(support)
add_subdirectory(emulator)
add_subdirectory(cpu)
add_subdirectory(api)
add_subdirectory(pipelines)
add_subdirectory(examples)
add_subdirectory(plans)
add_subdirectory(kernels)
add_subdirectory(fuzz)
if(STAGEFFT_MPI)
  add_subdirectory(mpi)
endif()
if(STAGEFFT_CUDA)
  add_subdirectory(cuda)
  include(docs.cmake)
endif()

# Most of the time to compile or lint a test goes into GoogleTest's headers, so each directory is one
# translation unit. Those lie in the build tree, where clang-tidy must find its settings too.
set_target_properties(stagefft_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(directory support emulator cpu api pipelines examples plans kernels cuda)
  file(GLOB sources ${directory}/*.cpp ${directory}/pipelines/*.cpp)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${directory})
endforeach()
configure_file(.clang-tidy .clang-tidy COPYONLY)
