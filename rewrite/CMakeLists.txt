volute_layer(rewrite USES formula machine)
target_link_libraries(volute_rewrite PRIVATE Boost::headers)
