# See cmake/Testing.cmake for the functions and labels that these folders use.
set(folders support templates simulator c_api)
if(LANEFOLD_HAS_CUDA)
  list(APPEND folders interop gpu)
endif()

foreach(folder IN LISTS folders)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
