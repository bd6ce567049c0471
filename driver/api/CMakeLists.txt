# The public C++ library. It holds the layers below it, so its users need none of their headers.
configure_file(volute.hpp ${PROJECT_BINARY_DIR}/include/volute/volute.hpp COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/formula/error.hpp ${PROJECT_BINARY_DIR}/include/volute/formula/error.hpp COPYONLY)

# A wheel holds it inside its extension module.
if(SKBUILD)
  add_library(volute_api STATIC volute.cpp requests.cpp)
else()
  add_library(volute_api SHARED volute.cpp requests.cpp)
endif()
add_library(volute::volute ALIAS volute_api)
volute_configure(volute_api)
target_link_libraries(volute_api PRIVATE volute_driver)
target_include_directories(volute_api INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
set_target_properties(volute_api PROPERTIES OUTPUT_NAME volute EXPORT_NAME volute
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PROJECT_IS_TOP_LEVEL}>>)
