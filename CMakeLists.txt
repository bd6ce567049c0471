cmake_minimum_required(VERSION 3.21)
project(volute VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A generator of fast linear transforms")

option(VOLUTE_TESTS "Build the tests" OFF)
option(VOLUTE_PYTHON "Build the Python package" OFF)
option(VOLUTE_STANDALONE "Link all libraries into the wheel, as scripts/wheel does" OFF)
option(VOLUTE_STATIC "Link the program statically, as scripts/release does" OFF)
option(VOLUTE_FETCH_ALL "Download all dependencies, and use none of the system's" ${VOLUTE_STATIC})
option(VOLUTE_JIT "Make machine code in process, with asmjit, on Linux" ON)
option(VOLUTE_WERROR "Treat compiler warnings as errors" OFF)

# As part of another project, Volute is a tool of the build. One for another machine cannot run here.
include(cmake/VoluteAddLibrary.cmake)
if(NOT PROJECT_IS_TOP_LEVEL AND (VOLUTE_EXECUTABLE OR CMAKE_CROSSCOMPILING))
  return()
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()

# Most of the time for one source goes into the system's headers, so several are compiled as one unit.
# Whoever builds the tests is likely to edit, and wants small units.
if(NOT DEFINED CMAKE_UNITY_BUILD AND NOT VOLUTE_TESTS)
  set(CMAKE_UNITY_BUILD ON)
endif()
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

# libvolute, libvolute_fftw and the Python package are for Linux. Other systems get the program.
set(VOLUTE_LIBRARIES OFF)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT VOLUTE_STATIC)
  set(VOLUTE_LIBRARIES ON)
elseif(VOLUTE_TESTS OR VOLUTE_PYTHON OR SKBUILD)
  message(FATAL_ERROR "The Python package and the C++ tests need Linux, and a build without VOLUTE_STATIC")
endif()
if(WIN32)
  enable_language(RC)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
if(VOLUTE_STANDALONE)
  include(cmake/Standalone.cmake)
endif()
include(cmake/Layers.cmake)

# Each layer may use only those before it.
add_subdirectory(formula)
add_subdirectory(os)
add_subdirectory(machine)
add_subdirectory(rules)
add_subdirectory(rewrite)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(search)
add_subdirectory(driver)
add_subdirectory(fftw)
add_subdirectory(libgen)
add_subdirectory(explorer)
add_subdirectory(cli)

if(VOLUTE_PYTHON OR SKBUILD)
  add_subdirectory(python)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  if(VOLUTE_LIBRARIES)
    add_subdirectory(bench)
  endif()
  include(cmake/Install.cmake)
endif()

if(VOLUTE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
