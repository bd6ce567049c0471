volute_layer(runtime USES codegen)
target_link_libraries(volute_runtime PRIVATE nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
volute_embed(volute_runtime shim toolchain/cuda_runtime.h)
# Tables get the same bits as in C that is built so.
target_compile_options(volute_runtime PRIVATE -ffp-contract=off)
