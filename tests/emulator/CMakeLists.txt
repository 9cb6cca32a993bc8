target_sources(stagefft_tests PRIVATE cluster.cpp device.cpp fiber.cpp grid.cpp grid_test.cpp
                                      host_compiler.cpp shared_memory.cpp traffic.cpp)
# Emulated kernels get the build's own flags, and so its sanitizers.
target_compile_definitions(stagefft_tests PRIVATE
                           STAGEFFT_HOST_COMPILER="${CMAKE_CXX_COMPILER} -O1 ${CMAKE_CXX_FLAGS}")
target_link_libraries(stagefft_tests PRIVATE ${CMAKE_DL_LIBS})
stagefft_embed(stagefft_tests stagefft::emulator emulator_sources
               ${CMAKE_CURRENT_SOURCE_DIR}/headers *)

add_library(stagefft_kernel_headers OBJECT kernel_headers.cpp)
target_include_directories(stagefft_kernel_headers PRIVATE headers ${PROJECT_SOURCE_DIR})
