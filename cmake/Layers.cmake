# The language and warnings of all of Volute's own code.
function(volute_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  # Without contraction, every processor decides alike, and tables get the same bits as in C.
  if(MSVC)
    target_compile_options(${target} PRIVATE /utf-8 /bigobj /permissive- /fp:precise)
  else()
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:
      -ffp-contract=off -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
      $<$<BOOL:${VOLUTE_WERROR}>:-Werror>>)
  endif()
  if(MINGW)
    # A unit has more sections than a plain object file of Windows holds.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wa,-mbig-obj>)
  endif()
  if(CMAKE_UNITY_BUILD)
    # GCC takes every included file for a header that several units share. These have one unit.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT MSVC)
    # A project that is being debugged still wants a quick generator.
    target_compile_options(${target} PRIVATE -O2)
  endif()
  target_link_libraries(${target} PRIVATE fmt::fmt-header-only)
endfunction()

# volute_embed(TARGET NAME FILE) lets the target include "NAME.inc", a string with the file's text.
function(volute_embed target name file)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  # MSVC takes a long string only in pieces. Each ends with a line.
  string(REPEAT "[^\n]*\n" 50 lines)
  string(REGEX REPLACE "(${lines})" "\\1)volute\" R\"volute(" text "${text}")
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"volute(@text@)volute\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# volute_layer(NAME [USES layer...] [WITHOUT path]) makes the library volute_NAME of the sources in
# and below this folder, but for those whose paths start so.
function(volute_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "WITHOUT" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(layer_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "^${layer_WITHOUT}")
  endif()
  add_library(volute_${name} STATIC ${sources})
  target_include_directories(volute_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM layer_USES PREPEND volute_)
  target_link_libraries(volute_${name} PUBLIC ${layer_USES})
  volute_configure(volute_${name})
endfunction()
