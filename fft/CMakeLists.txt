target_sources(stagefft PRIVATE buffer.cpp c_api.cpp device.cpp lowered_plan.cpp phases.cpp plan.cpp
               spectra.cpp
               distributed/distributed_plan.cpp distributed/exchange.cpp distributed/chunked_transform.cpp
               streaming/host_copy.cpp streaming/streaming_executor.cpp)
target_include_directories(stagefft PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(gpu)
