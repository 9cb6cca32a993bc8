cmake_minimum_required(VERSION 3.25)
project(stagefft VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Batched FFTs for NVIDIA GPUs and CPUs")

if(PROJECT_IS_TOP_LEVEL)
  include(CMakeDependentOption)
  # They reach past what a shared library exports.
  cmake_dependent_option(BUILD_TESTING "Build the tests, the benchmarks and the demo" ON
                         "NOT BUILD_SHARED_LIBS" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
# Indices are signed, as sizes and strides are. Clang, unlike GCC, would warn of each subscript.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wconversion;-Wno-sign-conversion;-Wshadow>")

option(STAGEFFT_PYTHON "Build the Python package" OFF)
option(STAGEFFT_MPI "Add the target stagefft::mpi, with its example and tests" OFF)

if(SKBUILD)
  # pip has installed CUDA's headers, which are all that the build needs of a toolkit.
  find_path(CUDAToolkit_INCLUDE_DIRS cuda.h PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES nvidia/cu13/include
            NO_DEFAULT_PATH NO_CACHE REQUIRED)
  set(CUDAToolkit_LIBRARY_DIR /usr/local/cuda/lib64)
  set(STAGEFFT_CUDA ON)
else()
  find_package(CUDAToolkit 12.8 QUIET)
  # Its absence is not cached, so a toolkit that is installed later is used.
  if(CUDAToolkit_FOUND)
    option(STAGEFFT_CUDA "Build the CUDA back end" ON)
  elseif(NOT DEFINED STAGEFFT_CUDA)
    message(NOTICE "stagefft: no CUDA toolkit of version 12.8 or later, so building for the CPU alone")
    set(STAGEFFT_CUDA OFF)
  endif()
  if(STAGEFFT_CUDA)
    find_package(CUDAToolkit 12.8 REQUIRED)
  endif()
endif()

add_library(stagefft)
add_library(stagefft::stagefft ALIAS stagefft)
target_compile_features(stagefft PUBLIC cxx_std_20)
target_include_directories(stagefft PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(stagefft PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_subdirectory(plans)
add_subdirectory(fft)

# <stagefft/mpi.hpp> has every call to MPI, so the component is only the link to it.
if(STAGEFFT_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_library(stagefft_mpi INTERFACE)
  add_library(stagefft::mpi ALIAS stagefft_mpi)
  target_link_libraries(stagefft_mpi INTERFACE stagefft MPI::MPI_CXX ${CMAKE_DL_LIBS})
endif()

include(cmake/install.cmake)
if(STAGEFFT_PYTHON)
  add_subdirectory(python)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(reference)
    add_subdirectory(tests)
    add_subdirectory(bench)
  endif()
  add_subdirectory(examples)
endif()
