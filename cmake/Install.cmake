# What `cmake --install` and `cpack` deliver.
include(CMakePackageConfigHelpers)

# The package is also for builds for other machines, so it is not under one architecture's folder.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/volute)

install(TARGETS volute EXPORT voluteGenerator)
install(EXPORT voluteGenerator NAMESPACE volute:: DESTINATION ${package_folder})
if(VOLUTE_LIBRARIES)
  install(TARGETS volute_api EXPORT voluteLibrary INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS volute_fftw_shared volute_fftw_static EXPORT voluteLibrary)
  install(FILES ${PROJECT_BINARY_DIR}/volute_fftw.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/include/volute TYPE INCLUDE)
  install(EXPORT voluteLibrary NAMESPACE volute:: DESTINATION ${package_folder})
endif()
write_basic_package_version_file(voluteConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/voluteConfig.cmake cmake/VoluteAddLibrary.cmake
              ${PROJECT_BINARY_DIR}/voluteConfigVersion.cmake
        DESTINATION ${package_folder})
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Volute project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | clang, libfftw3-dev")
include(CPack)
