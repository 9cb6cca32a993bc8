target_sources(stagefft PRIVATE axes.cpp banks.cpp cost.cpp describe.cpp layout.cpp planner.cpp
                                schedule.cpp transform.cpp traversal.cpp)
target_include_directories(stagefft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
