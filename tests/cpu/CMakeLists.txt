find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

target_sources(stagefft_tests PRIVATE
  neighbours_test.cpp pipeline_test.cpp targets_test.cpp team_test.cpp threads_test.cpp
  vector_ends_test.cpp)
target_link_libraries(stagefft_tests PRIVATE hwy::hwy OpenMP::OpenMP_CXX)

add_library(stagefft_plugin MODULE plugin/plugin.cpp)
target_link_libraries(stagefft_plugin PRIVATE stagefft)
target_link_options(stagefft_plugin PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin/exports.map)
add_dependencies(stagefft_tests stagefft_plugin)
