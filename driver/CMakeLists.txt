volute_layer(driver USES search WITHOUT api/)
add_subdirectory(api)
