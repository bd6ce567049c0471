file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(volute ${sources})
add_executable(volute::generator ALIAS volute)
volute_configure(volute)
target_link_libraries(volute PRIVATE volute_libgen volute_explorer ${LIBEDIT_LIBRARY} Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(volute PROPERTIES EXPORT_NAME generator RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# For mkl_vendor.cpp.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  foreach(question intel_cpu intel_cpu_true get_cpu get_cpu_true)
    target_link_options(volute PRIVATE LINKER:--export-dynamic-symbol=mkl_serv_${question})
  endforeach()
endif()
# A sanitizer brings its own allocator.
if(MIMALLOC_LIBRARY AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
  target_link_libraries(volute PRIVATE ${MIMALLOC_LIBRARY})
endif()
# For run_command.cpp.
if(TARGET volute_fftw_shared)
  add_dependencies(volute volute_fftw_shared)
endif()
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(volute PRIVATE VOLUTE_PATH_TO_LIBRARIES="${to_libraries}"
                           VOLUTE_FFTW_FILE="libvolute_fftw.so.${PROJECT_VERSION_MAJOR}")
