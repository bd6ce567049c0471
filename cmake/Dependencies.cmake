# What the generator is built with. Each library is either optional, or fetched if it is absent.
# FFTW is not here: `verify` and `bench` load it at run time.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
include(${CMAKE_CURRENT_LIST_DIR}/Fetch.cmake)

volute_headers(Boost::headers BoostHeaders 1.74 libboost-headers-1.91.0-ha770c72_0
               a0c091d6d98fdee01d64af4c139ca3e58e23eb1fac5bb06eda2fd10fb98b5a4f)
volute_headers(fmt::fmt-header-only fmt 9 fmt-12.2.0-h76c4fd7_1
               022af33b6414620813d13c072251e96af68549657fa149fc41fbb4e71d99f115)
volute_headers(CLI11::CLI11 CLI11 2 cli11-2.7.2-h54a6638_1
               0520c8c4c7746e80ec53972a363e74cfc10914e0026432b32eb2ddf19f7c7ae8)
volute_headers(nlohmann_json::nlohmann_json nlohmann_json 3 nlohmann_json-3.12.0-h54a6638_2
               8f8b554c74b032b3e63a8828fb0ecc7ae4f5c5a6bd0afcf75423d5ff79290cb0)
volute_headers(tomlplusplus::tomlplusplus tomlplusplus 3 tomlplusplus-3.3.0-hcb278e6_0
               c731301896e33e177f0a9fed1867fa620072fb2598196fce1a4f6776e80f0b5c)
if(fmt_FOLDER)
  target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY=1)
endif()
find_package(Threads REQUIRED)

if(NOT VOLUTE_FETCH_ALL AND NOT WIN32)
  # For completion and history at the prompt.
  find_path(LIBEDIT_HEADERS editline/readline.h)
  if(LIBEDIT_HEADERS)
    find_library(LIBEDIT_LIBRARY edit)
  endif()
  # The generator makes many small objects, and with this allocator it takes a quarter less time.
  if(NOT APPLE)
    find_library(MIMALLOC_LIBRARY mimalloc)
  endif()
endif()

# Machine code follows the calling conventions of Linux. Without asmjit, everything goes through a C
# compiler.
set(VOLUTE_ASMJIT OFF)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND VOLUTE_JIT)
  include(${CMAKE_CURRENT_LIST_DIR}/Asmjit.cmake)
endif()
