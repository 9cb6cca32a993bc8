find_package(benchmark 1.7 REQUIRED)

add_subdirectory(common)
add_subdirectory(cpu)
if(STAGEFFT_CUDA)
  add_subdirectory(gpu)
endif()
