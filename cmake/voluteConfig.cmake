# find_package(volute) gives volute_add_library(), the program volute::generator, and the C++
# library volute::volute. A build for another machine gets no C++ library: that is for this one.
include(${CMAKE_CURRENT_LIST_DIR}/voluteGenerator.cmake)
if(NOT CMAKE_CROSSCOMPILING)
  include(${CMAKE_CURRENT_LIST_DIR}/voluteLibrary.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/VoluteAddLibrary.cmake)
