# Gives Boost::headers. Boost's own CMake files come with its compiled libraries, which Volute does
# not need, and CMake no longer has a module for it.
find_path(BoostHeaders_INCLUDE_DIR boost/version.hpp PATH_SUFFIXES include
          HINTS ${Boost_ROOT} ${BOOST_ROOT} ENV Boost_ROOT ENV BOOST_ROOT)
if(BoostHeaders_INCLUDE_DIR)
  file(STRINGS ${BoostHeaders_INCLUDE_DIR}/boost/version.hpp BoostHeaders_VERSION
       REGEX "^#define BOOST_LIB_VERSION ")
  string(REGEX REPLACE ".*\"([0-9]+)_([0-9]+).*" "\\1.\\2" BoostHeaders_VERSION "${BoostHeaders_VERSION}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BoostHeaders REQUIRED_VARS BoostHeaders_INCLUDE_DIR
                                  VERSION_VAR BoostHeaders_VERSION)

if(BoostHeaders_FOUND AND NOT TARGET Boost::headers)
  add_library(Boost::headers INTERFACE IMPORTED)
  target_include_directories(Boost::headers INTERFACE ${BoostHeaders_INCLUDE_DIR})
endif()
