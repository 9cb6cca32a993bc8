target_sources(stagefft PRIVATE buffer.cpp c_api.cpp device.cpp lowered_plan.cpp phases.cpp plan.cpp
               spectra.cpp)
target_include_directories(stagefft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(gpu)
