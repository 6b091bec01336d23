if(LANEFOLD_BUILD_C_API)
  add_subdirectory(csv_index)
endif()
