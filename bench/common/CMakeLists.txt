add_library(stagefft_bench_common STATIC arena.cpp drawn.cpp measure.cpp)
target_include_directories(stagefft_bench_common PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(stagefft_bench_common PUBLIC stagefft benchmark::benchmark)
