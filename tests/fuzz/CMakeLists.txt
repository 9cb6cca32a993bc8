# Every build compiles it. Only Clang can link it.
add_library(stagefft_fuzz_targets OBJECT tuning_file.cpp)
target_include_directories(stagefft_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stagefft_fuzz_targets PUBLIC stagefft)

add_executable(stagefft_fuzz EXCLUDE_FROM_ALL)
target_link_libraries(stagefft_fuzz PRIVATE stagefft_fuzz_targets)
target_link_options(stagefft_fuzz PRIVATE -fsanitize=fuzzer)
