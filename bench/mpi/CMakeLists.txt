find_library(FFTW_MPI_LIBRARY fftw3_mpi REQUIRED)
add_executable(stagefft_mpi_bench main.cpp)
# Otherwise the program would keep its own copy of fftw_version, cut to the length of this FFTW's.
target_compile_options(stagefft_mpi_bench PRIVATE -fPIC)
target_link_libraries(stagefft_mpi_bench PRIVATE ${FFTW_MPI_LIBRARY} PkgConfig::FFTW stagefft::mpi)
