# Compiles every block of the manual that is fenced as `cpp` or `c`. One with a main function stands alone.
# Any other is the body of a function, and may use the names below.
set(samples [[
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <span>
#include <vector>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <fftw3.h>
#include <stagefft/stagefft.hpp>
namespace sf = stagefft;
using C = std::complex<float>;
extern sf::Device device;
extern sf::Problem problem;
extern sf::PlanOptions options;
extern sf::Stream stream;
extern const C* in;
extern C* out;
extern cufftComplex* rows;
extern sf::Buffer<float> window, clips, powers;
extern const float* recording;
]])

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
if(STAGEFFT_MPI)
  string(PREPEND samples "#include <stagefft/mpi.hpp>\n")
else()
  list(FILTER pages EXCLUDE REGEX distributed.md)
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(count 0)
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  while(rest MATCHES "```cpp\n(([^`]|`[^`])*)```(.*)")
    set(sample "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_3}")
    math(EXPR count "${count} + 1")
    if(NOT sample MATCHES "int main\\(")
      set(sample "void sample_${count}() {\n${sample}}\n")
    endif()
    string(APPEND samples "#line 0 \"a sample in ${page}\"\n${sample}")
  endwhile()
endforeach()

enable_language(C)
file(READ ${PROJECT_SOURCE_DIR}/docs/c.md page)
string(REGEX MATCH "```c\n([^`]*)```" page "${page}")
file(CONFIGURE OUTPUT sample.c CONTENT "@CMAKE_MATCH_1@" @ONLY)

file(CONFIGURE OUTPUT samples.cpp CONTENT "@samples@" @ONLY)
add_library(stagefft_doc_samples OBJECT ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp
                                        ${CMAKE_CURRENT_BINARY_DIR}/sample.c)
target_link_libraries(stagefft_doc_samples PRIVATE stagefft CUDA::cufft PkgConfig::FFTW
                      $<TARGET_NAME_IF_EXISTS:stagefft_mpi>)
target_compile_options(stagefft_doc_samples PRIVATE -Wno-shadow -Wno-unused)
