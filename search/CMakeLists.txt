# toml++ from its headers alone, compiled once.
add_library(volute_toml STATIC wisdom/toml.cpp)
volute_configure(volute_toml)
target_compile_definitions(volute_toml PUBLIC TOML_HEADER_ONLY=0)
target_include_directories(volute_toml SYSTEM PUBLIC
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)

volute_layer(search USES rules runtime WITHOUT wisdom/toml.cpp)
target_link_libraries(volute_search PRIVATE volute_toml)
