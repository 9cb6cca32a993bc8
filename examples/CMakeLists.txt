add_executable(matched_filter matched_filter.cpp signal_search.cpp)
target_link_libraries(matched_filter PRIVATE stagefft::stagefft)

add_executable(poisson poisson.cpp)
target_link_libraries(poisson PRIVATE stagefft::stagefft)

if(STAGEFFT_MPI)
  add_executable(heat heat.cpp)
  target_link_libraries(heat PRIVATE stagefft::mpi)
endif()

# These need FFTW and libsndfile, which a build without tests does not.
if(BUILD_TESTING)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
  add_executable(spectrogram audio.cpp spectrogram.cpp)
  target_link_libraries(spectrogram PRIVATE stagefft::stagefft PkgConfig::SNDFILE)

  add_executable(demo demo.cpp)
  target_link_libraries(demo PRIVATE stagefft::stagefft stagefft_reference)
endif()
