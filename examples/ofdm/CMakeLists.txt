cmake_minimum_required(VERSION 3.21)
project(ofdm CXX)
find_package(volute REQUIRED)

volute_add_library(radio MANIFEST radio.toml)
add_executable(ofdm ofdm.cpp)
target_compile_features(ofdm PRIVATE cxx_std_20)
target_link_libraries(ofdm PRIVATE radio)
