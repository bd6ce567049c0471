# Gives the target volute_asmjit and sets VOLUTE_ASMJIT, if asmjit can be found or fetched.
if(NOT VOLUTE_FETCH_ALL)
  find_package(asmjit CONFIG QUIET)
endif()
if(asmjit_FOUND)
  # From 1.17 on it has another interface.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES asmjit::asmjit)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles([[
    #include <asmjit/core.h>
    static_assert(ASMJIT_LIBRARY_VERSION >= 0x010900 && ASMJIT_LIBRARY_VERSION < 0x011100);
    int main() {}]] VOLUTE_ASMJIT_FITS)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()
if(VOLUTE_ASMJIT_FITS)
  add_library(volute_asmjit ALIAS asmjit::asmjit)
  set(VOLUTE_ASMJIT ON)
  return()
endif()

# asmjit makes no releases. This is Debian's snapshot of its source, which moves to the second place.
set(snapshot 0.0~git20221210.5b5b0b3)
set(path debian/pool/main/a/asmjit/asmjit_${snapshot}.orig.tar.xz)
volute_unpack(asmjit c05b9b913f3be6f22d1452cfa6a7f87372090242cc9526685d02880277b7641f
              https://deb.debian.org/${path} https://archive.debian.org/${path})
if(NOT asmjit_FOLDER)
  message(STATUS "Could neither find nor download asmjit, so Volute will need a C compiler to run code")
  return()
endif()
set(source_folder ${asmjit_FOLDER}/asmjit-${snapshot}/src)
file(GLOB_RECURSE sources ${source_folder}/*.cpp)
add_library(volute_asmjit STATIC ${sources})
target_include_directories(volute_asmjit SYSTEM PUBLIC ${source_folder})
# Volute uses only its assemblers.
target_compile_definitions(volute_asmjit PUBLIC ASMJIT_STATIC ASMJIT_NO_BUILDER ASMJIT_NO_COMPILER ASMJIT_NO_JIT
                           PRIVATE NDEBUG)
target_compile_options(volute_asmjit PRIVATE -w -O2)
set_target_properties(volute_asmjit PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 17 UNITY_BUILD OFF)
set(VOLUTE_ASMJIT ON)
