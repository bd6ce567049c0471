# The extension module of the Python package.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import numpy; print(numpy.get_include())"
                OUTPUT_VARIABLE numpy_headers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(_native MODULE WITH_SOABI ${sources})
set_target_properties(_native PROPERTIES CXX_VISIBILITY_PRESET hidden)
# With the stable ABI, one file serves all versions from 3.10 on. A free-threaded Python has none.
if(NOT Python_SOABI MATCHES "^cpython-[0-9]+t")
  set_target_properties(_native PROPERTIES SUFFIX .abi3.so)
  target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030A0000)
endif()
set_source_files_properties(module.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
volute_configure(_native)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(_native SYSTEM PRIVATE ${numpy_headers})
target_compile_definitions(_native PRIVATE VOLUTE_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE volute_api)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION volute)
  install(TARGETS volute RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # With this folder of the build in PYTHONPATH, the package runs from the checkout's files.
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY volute)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/volute/fft)
  file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} volute/*.py)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
  endforeach()
endif()
