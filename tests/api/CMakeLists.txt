target_sources(stagefft_tests PRIVATE
  accuracy_test.cpp axes_test.cpp batch_test.cpp buffer_test.cpp concurrency_test.cpp
  device_test.cpp elements_test.cpp fixture.cpp huge_test.cpp layout_test.cpp length_test.cpp
  lifetime_test.cpp pipeline_execution_test.cpp pipeline_refusal_test.cpp pipeline_test.cpp
  convolution_test.cpp real_test.cpp refusal_test.cpp sparse_array.cpp trap_test.cpp
  whole_array_test.cpp workspace_test.cpp)

if(STAGEFFT_CUDA)
  target_sources(stagefft_tests PRIVATE
    cuda_memory_test.cpp cuda_stream_test.cpp cuda_types_test.cpp cufft_test.cpp)
  # CUDA 13 moved Thrust and libcu++ into a directory of their own.
  find_path(STAGEFFT_CCCL_INCLUDE_DIR thrust/complex.h
            HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
  target_include_directories(stagefft_tests SYSTEM PRIVATE ${STAGEFFT_CCCL_INCLUDE_DIR})
endif()
