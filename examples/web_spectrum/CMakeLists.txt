# A page that draws a live spectrum. Build it, serve the folder, and open http://localhost:8000:
#   cmake -B build --toolchain wasm32.cmake && cmake --build build
#   python3 -m http.server --bind 127.0.0.1 --directory build/page
cmake_minimum_required(VERSION 3.21)
project(web_spectrum C)
find_package(volute REQUIRED)

# In decibels, where a full-scale sine has 0.
volute_add_library(levels PRECISION f32 ISA wasm FORMULA
  "Map(1025, x -> 10 * log10(max(abs2(x), 1e-14))) * 1/512 * RDFT(2048) * Window(hann, 2048)")
add_executable(spectrum spectrum.c)
target_link_libraries(spectrum PRIVATE levels)
set_target_properties(spectrum PROPERTIES SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY page)
foreach(file index.html spectrum.js)
  configure_file(${file} page/${file} COPYONLY)
endforeach()
