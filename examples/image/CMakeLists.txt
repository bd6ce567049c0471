cmake_minimum_required(VERSION 3.21)
project(image CXX)
find_package(volute REQUIRED)

volute_add_library(blocks MANIFEST blocks.toml)
add_executable(round_trip round_trip.cpp)
target_compile_features(round_trip PRIVATE cxx_std_20)
target_link_libraries(round_trip PRIVATE blocks)
