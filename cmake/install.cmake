# What `cmake --install` lays down: the library, its headers, and files for find_package and
# pkg-config. None holds the prefix, so an installed tree can move. `cpack` makes an archive of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stagefft)
get_target_property(library_type stagefft TYPE)

# Until version 1, a minor version may change the ABI, but programs still compile.
set_target_properties(stagefft PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(library_type STREQUAL "SHARED_LIBRARY")
  target_link_options(stagefft PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
  set_target_properties(stagefft PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map
                                            INSTALL_RPATH_USE_LINK_PATH ON)
endif()

install(TARGETS stagefft EXPORT stagefft-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY fft/include/ plans/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT stagefft-targets NAMESPACE stagefft:: DESTINATION ${package_dir})

configure_file(cmake/stagefft-config.cmake.in stagefft-config.cmake @ONLY)
write_basic_package_version_file(stagefft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/stagefft-config.cmake
              ${PROJECT_BINARY_DIR}/stagefft-config-version.cmake
        DESTINATION ${package_dir})

# A static library leaves its dependencies for the program to link.
set(dependencies "")
if(library_type STREQUAL "STATIC_LIBRARY")
  set(dependencies "-lhwy -fopenmp -ldl -lstdc++ -lm")
endif()
file(RELATIVE_PATH include_dir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/stagefft.pc.in stagefft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stagefft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
