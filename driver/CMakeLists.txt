volute_layer(driver USES search WITHOUT api/)
if(VOLUTE_LIBRARIES)
  add_subdirectory(api)
endif()
