# A project of its own, which the script beside it builds against the library.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(STAGEFFT_URL)
  function(read_settings result)
    get_directory_property(options COMPILE_OPTIONS)
    get_directory_property(definitions COMPILE_DEFINITIONS)
    set(${result} "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}|${BUILD_TESTING}|${BUILD_SHARED_LIBS}|${options}|${definitions}" PARENT_SCOPE)
  endfunction()

  read_settings(before)
  include(FetchContent)
  FetchContent_Declare(stagefft GIT_REPOSITORY ${STAGEFFT_URL} GIT_TAG ${STAGEFFT_TAG})
  FetchContent_MakeAvailable(stagefft)
  read_settings(after)
  if(NOT before STREQUAL after)
    message(FATAL_ERROR "stagefft changed its parent's settings from ${before} to ${after}")
  endif()
  if(TARGET stagefft_tests OR TARGET poisson)
    message(FATAL_ERROR "stagefft builds more than its library as a subproject")
  endif()
else()
  find_package(stagefft 0.1 REQUIRED)  # as a program written for the first release asks
  if(WITH_MPI)
    find_package(stagefft REQUIRED COMPONENTS mpi)
    add_executable(mpi_consumer mpi_consumer.cpp)
    target_link_libraries(mpi_consumer PRIVATE stagefft::mpi)
  endif()
endif()

add_executable(consumer consumer.cpp)
# The strictest linking, so that a needless libcuda would keep the program from starting.
target_link_options(consumer PRIVATE LINKER:--no-as-needed)
target_link_libraries(consumer PRIVATE stagefft::stagefft)

add_executable(c_consumer consumer.c)
target_compile_options(c_consumer PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
target_link_libraries(c_consumer PRIVATE stagefft::stagefft)
