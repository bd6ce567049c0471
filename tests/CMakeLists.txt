find_package(Catch2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/programs/[^/]*$")
add_executable(volute_tests ${sources})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
volute_configure(volute_tests)
target_link_libraries(volute_tests PRIVATE volute_libgen volute_explorer Catch2::Catch2 nlohmann_json::nlohmann_json
                                           Threads::Threads util)
target_compile_definitions(volute_tests PRIVATE VOLUTE_PROGRAM="$<TARGET_FILE:volute>"
                           VOLUTE_SIMDE_HEADERS="${CMAKE_CURRENT_SOURCE_DIR}/support/simde"
                           VOLUTE_CHECKOUT="${PROJECT_SOURCE_DIR}" VOLUTE_BUILD="${PROJECT_BINARY_DIR}"
                           VOLUTE_CXX_FLAGS="${CMAKE_CXX_FLAGS_RELEASE}")
set_target_properties(volute_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Programs that the tests run, which lie beside volute. They build the last one themselves.
add_executable(client programs/client.cpp)
add_executable(restricted programs/restricted.cpp)
add_library(image_runner OBJECT EXCLUDE_FROM_ALL programs/image_runner.cpp)
target_link_libraries(client PRIVATE volute_api Threads::Threads)
target_include_directories(image_runner PRIVATE ${PROJECT_SOURCE_DIR})
foreach(program client restricted image_runner)
  volute_configure(${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
add_dependencies(volute_tests volute volute_fftw_shared volute_fftw_static client restricted bench_fit_gpu)

list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR})
include(Catch)
catch_discover_tests(volute_tests PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped for want of")

if(VOLUTE_PYTHON)
  add_test(NAME "the Python package" COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
           ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties("the Python package" PROPERTIES COST 100
                       ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;VOLUTE=$<TARGET_FILE:volute>")
endif()
