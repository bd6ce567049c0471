# What the generator is built with. FFTW is not here: `verify` and `bench` load it at run time.
find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
find_package(fmt 8 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(Threads REQUIRED)
find_library(LIBEDIT_LIBRARY edit REQUIRED)
# The generator makes many small objects, and with this allocator it takes a quarter less time.
find_library(MIMALLOC_LIBRARY mimalloc)
