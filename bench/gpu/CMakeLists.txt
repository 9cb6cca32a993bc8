set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)

add_library(stagefft_bench_kernels STATIC elementwise.cu job_kernels.cu kernels.cu)
target_link_libraries(stagefft_bench_kernels PUBLIC stagefft_bench_common stagefft_reference)
# CMake 3.25 does not know nvcc's flag for C++20.
target_compile_options(stagefft_bench_kernels PRIVATE -std=c++20)

add_executable(stagefft_bench contenders.cpp cufft_rows.cpp jobs.cpp main.cpp workloads.cpp)
target_link_libraries(stagefft_bench PRIVATE stagefft_bench_kernels CUDA::nvrtc)

add_executable(stagefft_efforts efforts.cpp)
target_link_libraries(stagefft_efforts PRIVATE stagefft_bench_kernels)

add_executable(stagefft_streaming streaming.cpp)
target_link_libraries(stagefft_streaming PRIVATE stagefft_bench_kernels)

add_executable(stagefft_tune tune.cpp)
target_include_directories(stagefft_tune PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stagefft_tune PRIVATE stagefft CUDA::cudart)

add_executable(stagefft_first_plans first_plans.cpp)
target_include_directories(stagefft_first_plans PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stagefft_first_plans PRIVATE stagefft)
