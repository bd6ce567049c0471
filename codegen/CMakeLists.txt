volute_layer(codegen USES rewrite)
target_compile_definitions(volute_codegen PUBLIC VOLUTE_VERSION="${PROJECT_VERSION}")
volute_embed(volute_codegen sketch ../formula/reference/sketch.h)
volute_embed(volute_codegen harness cuda/harness_main.cu)
