cmake_minimum_required(VERSION 3.21)
project(fftw_program C)
find_package(volute REQUIRED)

# One unchanged program, linked both ways.
volute_add_library(heat_fft MANIFEST heat_fft.toml)
add_executable(heat_with_volute heat.c)
target_link_libraries(heat_with_volute PRIVATE heat_fft)

find_library(FFTW_LIBRARY fftw3)
if(FFTW_LIBRARY)
  add_executable(heat_with_fftw heat.c)
  target_link_libraries(heat_with_fftw PRIVATE ${FFTW_LIBRARY} m)
endif()
