volute_layer(explorer USES driver)
target_link_libraries(volute_explorer PRIVATE Boost::headers)
