cmake_minimum_required(VERSION 3.21)
project(heat_mpi C)
find_package(volute REQUIRED)

# One time step: to the spectrum, a factor for each mode, and back. The spectrum stays transposed.
volute_add_library(heat_step TARGET mpi
  FORMULA "1/(48*40*32) * IRDFT([48, 40, 32]) * Diag(real decay[48, 40, 17]) * RDFT([48, 40, 32])")

add_executable(heat_mpi heat.c)
target_link_libraries(heat_mpi PRIVATE heat_step)
