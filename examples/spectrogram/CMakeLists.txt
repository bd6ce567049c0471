cmake_minimum_required(VERSION 3.21)
project(spectrogram C)
find_package(volute REQUIRED)

volute_add_library(spectrum FORMULA "RDFT(400)" PRECISION f32)
add_executable(spectrogram spectrogram.c)
target_link_libraries(spectrogram PRIVATE spectrum)
