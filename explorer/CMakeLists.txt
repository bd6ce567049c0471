volute_layer(explorer USES library)
target_link_libraries(volute_explorer PRIVATE Boost::headers)
