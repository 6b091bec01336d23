# Each example checks its own result, so running it is its test. pytest runs those in Python.

# lanefold_test_example(<executable> [LABELS <label>...])
function(lanefold_test_example name)
  if(LANEFOLD_BUILD_TESTS)
    lanefold_register_test(example.${name} TARGET ${name} ${ARGN})
  endif()
endfunction()

# Shows an example that cannot be built here as a skipped test.
function(lanefold_skip_example name reason)
  message(STATUS "Leaving out the example ${name}: ${reason}")
  if(LANEFOLD_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
    set_tests_properties(example.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
  endif()
endfunction()

# lanefold_add_example(<source> <library> [LABELS <label>...])
function(lanefold_add_example source library)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  lanefold_test_example(${name} ${ARGN})
endfunction()

lanefold_add_example(mask_to_indices.cpp lanefold::lanefold)
lanefold_add_example(recurrences.cpp lanefold::lanefold)

if(LANEFOLD_HAS_CUDA)
  lanefold_add_example(chunked_sum.cu lanefold::lanefold LABELS gpu)
else()
  lanefold_skip_example(chunked_sum "it needs the CUDA toolkit")
endif()

if(LANEFOLD_BUILD_C_API)
  lanefold_add_example(row_offsets.c lanefold::c)
  add_subdirectory(arg_min)
  add_subdirectory(csv_index)
endif()
