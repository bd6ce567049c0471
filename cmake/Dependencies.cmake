# What the generator is built with. FFTW is not here: `verify` and `bench` load it at run time.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_package(BoostHeaders 1.74 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(Threads REQUIRED)
find_library(LIBEDIT_LIBRARY edit REQUIRED)
# The generator makes many small objects, and with this allocator it takes a quarter less time.
find_library(MIMALLOC_LIBRARY mimalloc)

# Without asmjit, everything goes through a C compiler. From 1.17 on it has another interface.
find_package(asmjit CONFIG QUIET)
set(VOLUTE_ASMJIT OFF)
if(asmjit_FOUND)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES asmjit::asmjit)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles([[
    #include <asmjit/core.h>
    static_assert(ASMJIT_LIBRARY_VERSION >= 0x010900 && ASMJIT_LIBRARY_VERSION < 0x011100);
    int main() {}]] VOLUTE_ASMJIT_FITS)
  unset(CMAKE_REQUIRED_LIBRARIES)
  set(VOLUTE_ASMJIT ${VOLUTE_ASMJIT_FITS})
endif()
if(NOT VOLUTE_ASMJIT)
  message(STATUS "Found no asmjit from 1.9 to 1.16, so Volute will need a C compiler to run code")
endif()
