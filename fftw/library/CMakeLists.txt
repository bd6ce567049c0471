# libvolute_fftw. It holds all the layers that it uses, and shows only FFTW's names.
volute_read(services services.cpp.in)
string(CONFIGURE "${services}" services @ONLY)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(real double float)
  volute_fftw_text(text "${services}" ${real})
  file(CONFIGURE OUTPUT ${real}.cpp CONTENT "@text@" @ONLY)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${real}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${real}.cpp)
endforeach()
add_library(volute_fftw_objects OBJECT ${sources})
volute_configure(volute_fftw_objects)
target_link_libraries(volute_fftw_objects PRIVATE volute_fftw)
target_include_directories(volute_fftw_objects PRIVATE ${header_folder})

set(exports fftw_* fftwf_* dfftw_* sfftw_*)
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: @exports@; local: *; };\n" @ONLY)
add_library(volute_fftw_shared SHARED $<TARGET_OBJECTS:volute_fftw_objects>)
target_link_libraries(volute_fftw_shared PRIVATE volute_fftw)
# Its threads and its handlers for fork outlive a dlclose.
target_link_options(volute_fftw_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map,--as-needed,-z,nodelete,-Bsymbolic-functions)
set_target_properties(volute_fftw_shared PROPERTIES EXPORT_NAME fftw
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The static library is one object, whose other names are local, so that none meets a program's.
set(archives fftw driver search rules runtime codegen rewrite machine os formula toml)
list(TRANSFORM archives PREPEND volute_)
if(VOLUTE_ASMJIT)
  list(APPEND archives volute_asmjit)
endif()
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(OUTPUT volute_fftw.o
  COMMAND ${CMAKE_COMMAND} -DLINKER=${CMAKE_LINKER} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
          "-DINPUTS=$<TARGET_OBJECTS:volute_fftw_objects>;${archives}" "-DEXPORTS=${exports}"
          -DOUTPUT=volute_fftw.o -P ${CMAKE_CURRENT_SOURCE_DIR}/OneObject.cmake
  DEPENDS OneObject.cmake volute_fftw_objects $<TARGET_OBJECTS:volute_fftw_objects> ${archives}
  VERBATIM)
add_library(volute_fftw_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/volute_fftw.o)
target_link_libraries(volute_fftw_static INTERFACE stdc++ m pthread ${CMAKE_DL_LIBS})
set_target_properties(volute_fftw_static PROPERTIES EXPORT_NAME fftw_static LINKER_LANGUAGE CXX)

add_library(volute::fftw ALIAS volute_fftw_shared)
add_library(volute::fftw_static ALIAS volute_fftw_static)
foreach(library volute_fftw_shared volute_fftw_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${header_folder}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/volute/fftw>)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME volute_fftw
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(volute_fftw.pc.in ${PROJECT_BINARY_DIR}/volute_fftw.pc @ONLY)
