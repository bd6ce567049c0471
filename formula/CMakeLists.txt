volute_layer(formula)
target_link_libraries(volute_formula PUBLIC Boost::headers)
