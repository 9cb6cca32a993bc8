target_sources(stagefft PRIVATE axes.cpp transform.cpp)
target_include_directories(stagefft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
