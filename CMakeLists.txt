cmake_minimum_required(VERSION 3.25)
project(stagefft VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Batched power-of-two FFTs for NVIDIA GPUs and CPUs")

find_package(CUDAToolkit 12.8 QUIET)
option(STAGEFFT_CUDA "Build the CUDA back end" ${CUDAToolkit_FOUND})
if(STAGEFFT_CUDA)
  find_package(CUDAToolkit 12.8 REQUIRED)
endif()

add_library(stagefft)
add_library(stagefft::stagefft ALIAS stagefft)
target_compile_features(stagefft PUBLIC cxx_std_20)
target_include_directories(stagefft PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(stagefft PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_subdirectory(plans)
add_subdirectory(fft)
