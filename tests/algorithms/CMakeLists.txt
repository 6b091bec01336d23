# `make test-one NAME=sort` builds and runs one file alone, on every back end that this machine has.
# `make test` runs them all as part of tests/templates, which compiles them together to share their kernels.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS sources)
  string(REPLACE _test.cpp "" name ${source})
  lanefold_add_test_executable(${name}_on_host SOURCES ${source})
  lanefold_add_test_executable(${name}_on_simulator SOURCES ${source} DEFINITIONS LANEFOLD_TEST_SIMULATOR)
  set(programs ${name}_on_host ${name}_on_simulator)
  if(LANEFOLD_HAS_CUDA AND NOT lanefold_omits_gpu_programs)
    file(CONFIGURE OUTPUT ${name}.cu CONTENT "#include \"algorithms/${source}\"\n")
    lanefold_add_test_executable(${name}_on_cuda SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    list(APPEND programs ${name}_on_cuda)
  endif()
  set_target_properties(${programs} PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)

  list(TRANSFORM programs PREPEND "COMMAND;" OUTPUT_VARIABLE commands)
  add_custom_target(test_${name} ${commands} USES_TERMINAL)
endforeach()
