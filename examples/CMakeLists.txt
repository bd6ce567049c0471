# All examples but bare_metal and web_spectrum, which are for other machines.
# Each folder is also a project of its own, to copy.
cmake_minimum_required(VERSION 3.21)
project(volute_examples C CXX)

foreach(example fftw_program image ofdm overlap_save spectrogram)
  add_subdirectory(${example})
endforeach()

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND)
  add_subdirectory(heat_mpi)
endif()
