cmake_minimum_required(VERSION 3.21)
project(overlap_save C)
find_package(volute REQUIRED)

# The first 256 outputs of a circular convolution have wrapped round, so only the others are computed.
volute_add_library(filter_block PRECISION f32
  FORMULA "Take(768, 1024) * Rotate(1024, -256) * IRDFT(1024) * Diag(complex response[513]) * RDFT(1024)")
volute_add_library(response_of PRECISION f32 FORMULA "1/1024 * RDFT(1024) * Pad(1024, 257)")

add_executable(convolve convolve.c)
target_link_libraries(convolve PRIVATE filter_block response_of)
