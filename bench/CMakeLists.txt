# The benchmarks of code that is made in process. They are built only when they are named.
foreach(name planning against_c fftw)
  add_executable(bench_${name} EXCLUDE_FROM_ALL in_process/${name}.cpp)
  volute_configure(bench_${name})
  target_link_libraries(bench_${name} PRIVATE volute_api Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
