# find_package(volute) gives volute_add_library(), the program volute::generator, the C++ library
# volute::volute, and volute::fftw and volute::fftw_static. A build for another machine gets no
# libraries: those are for this one, and exist only on Linux.
include(${CMAKE_CURRENT_LIST_DIR}/voluteGenerator.cmake)
if(NOT CMAKE_CROSSCOMPILING)
  include(${CMAKE_CURRENT_LIST_DIR}/voluteLibrary.cmake OPTIONAL)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/VoluteAddLibrary.cmake)
