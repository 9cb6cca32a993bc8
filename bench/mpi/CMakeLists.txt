find_library(FFTW_MPI_LIBRARY fftw3_mpi REQUIRED)
add_executable(stagefft_mpi_bench main.cpp)
target_link_libraries(stagefft_mpi_bench PRIVATE ${FFTW_MPI_LIBRARY} PkgConfig::FFTW stagefft::mpi)
