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
