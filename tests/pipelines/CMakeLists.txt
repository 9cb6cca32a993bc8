target_sources(stagefft_tests PRIVATE
  convolution_test.cpp cosine_test.cpp elementwise_test.cpp filter_test.cpp frames_test.cpp
  pipeline_execution_test.cpp pipeline_refusal_test.cpp pipeline_test.cpp recipes_test.cpp
  streaming_test.cpp
  trap_test.cpp)

# recipes_test.cpp includes the code of the manual's recipes.
set(page ${PROJECT_SOURCE_DIR}/docs/recipes.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} rest)
while(rest MATCHES "```cpp recipe\n([^`]*)```(.*)")
  string(APPEND recipes "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
endwhile()
file(CONFIGURE OUTPUT include/recipes.inc CONTENT "@recipes@" @ONLY)
target_include_directories(stagefft_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
