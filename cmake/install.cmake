# What `cmake --install` lays down: the library, its headers and a package for find_package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stagefft)
get_target_property(library_type stagefft TYPE)

install(TARGETS stagefft EXPORT stagefft-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY fft/include/ plans/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT stagefft-targets NAMESPACE stagefft:: DESTINATION ${package_dir})

configure_file(cmake/stagefft-config.cmake.in stagefft-config.cmake @ONLY)
write_basic_package_version_file(stagefft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/stagefft-config.cmake
              ${PROJECT_BINARY_DIR}/stagefft-config-version.cmake
              cmake/nvrtc-without-driver.cmake
        DESTINATION ${package_dir})
