volute_layer(driver USES search)
add_subdirectory(api)
