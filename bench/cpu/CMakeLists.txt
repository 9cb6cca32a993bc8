add_executable(stagefft_cpu_bench fftw.cpp jobs.cpp main.cpp)
if(NOT CMAKE_CROSSCOMPILING)
  set_source_files_properties(jobs.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-fno-math-errno")
endif()
# Otherwise the program would keep its own copy of fftwf_version, cut to the length of this FFTW's.
target_compile_options(stagefft_cpu_bench PRIVATE -fPIC)
# MKL has functions with FFTW's names, so FFTW must come first.
target_link_libraries(stagefft_cpu_bench
                      PRIVATE PkgConfig::FFTW stagefft_bench_common stagefft_reference)

set(MKL_THREADING sequential)
set(MKL_INTERFACE lp64)
find_package(MKL CONFIG QUIET)
target_compile_definitions(stagefft_cpu_bench PRIVATE STAGEFFT_MKL=$<BOOL:${MKL_FOUND}>)
if(MKL_FOUND)
  target_sources(stagefft_cpu_bench PRIVATE mkl.cpp)
  target_link_libraries(stagefft_cpu_bench PRIVATE MKL::MKL)
endif()

add_executable(stagefft_shared_cores shared_cores.cpp)
target_include_directories(stagefft_shared_cores PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stagefft_shared_cores PRIVATE stagefft)
