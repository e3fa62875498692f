# `cmake --install`: the programs, the libraries, their headers, and the files that `find_package(julesz)` reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/julesz)
set(programs julesz-bench)

install(TARGETS julesz EXPORT julesz-engine INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT julesz-engine NAMESPACE julesz:: DESTINATION ${package_folder})
install(DIRECTORY include/julesz TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

if(JULESZ_IO)
  list(APPEND programs julesz_command)
  set_target_properties(julesz_io PROPERTIES EXPORT_NAME io)
  install(TARGETS julesz_io EXPORT julesz-io)
  install(EXPORT julesz-io NAMESPACE julesz:: DESTINATION ${package_folder})
  install(FILES cmake/FindOpenCVCodecs.cmake DESTINATION ${package_folder})
endif()

# The CUDA runtime is seldom where the loader looks.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})

configure_file(cmake/julesz-config.cmake.in julesz-config.cmake @ONLY)
write_basic_package_version_file(julesz-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/julesz-config.cmake ${PROJECT_BINARY_DIR}/julesz-config-version.cmake
  DESTINATION ${package_folder})
