add_library(csv_index_parts STATIC indexer.cpp)
target_include_directories(csv_index_parts PUBLIC .)
target_link_libraries(csv_index_parts PUBLIC lanefold::c)
target_compile_definitions(csv_index_parts PUBLIC CSV_INDEX_HAS_CUDA=$<BOOL:${LANEFOLD_HAS_CUDA}>)
if(LANEFOLD_HAS_CUDA)
  # Static, so that the program also starts where the toolkit is not installed.
  target_link_libraries(csv_index_parts PUBLIC CUDA::cudart_static)
endif()

add_executable(csv_index main.cpp)
target_link_libraries(csv_index PRIVATE csv_index_parts)

if(LANEFOLD_BUILD_TESTS)
  lanefold_add_test(csv_index_test SOURCES csv_index_test.cpp LIBRARIES csv_index_parts GPU_FILTER */cuda)
endif()
