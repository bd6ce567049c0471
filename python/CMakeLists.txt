# The extension module of the Python package.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import numpy; print(numpy.get_include())"
                OUTPUT_VARIABLE numpy_headers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS module.cpp dispatcher.cpp)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
volute_configure(_native)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(_native SYSTEM PRIVATE ${numpy_headers})
target_compile_definitions(_native PRIVATE VOLUTE_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE volute_api)

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION volute)
  install(TARGETS volute RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # With this folder of the build in PYTHONPATH, the package runs from the checkout's files.
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY volute)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/volute)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} volute/*.py)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
  endforeach()
endif()
