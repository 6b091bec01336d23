# CMake has no Rust language, so cargo is run as a command. The crate needs no other, and so no network.
find_program(LANEFOLD_CARGO cargo)
if(LANEFOLD_CARGO)
  # rustup installs a cargo that fails until it is given a toolchain.
  execute_process(COMMAND ${LANEFOLD_CARGO} --version OUTPUT_VARIABLE cargo_version ERROR_QUIET)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" cargo_version "${cargo_version}")
endif()
if(NOT cargo_version VERSION_GREATER_EQUAL 1.75)
  lanefold_skip_example(arg_min_in_rust "it needs cargo 1.75")
  return()
endif()

set(program ${CMAKE_CURRENT_BINARY_DIR}/target/debug/arg_min)
add_custom_target(
  build_arg_min ALL
  COMMAND ${CMAKE_COMMAND} -E env LANEFOLD_LIBRARY_DIR=$<TARGET_LINKER_FILE_DIR:lanefold::c>
          ${LANEFOLD_CARGO} build --quiet --frozen --manifest-path ${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml
          --target-dir ${CMAKE_CURRENT_BINARY_DIR}/target
  BYPRODUCTS ${program}
  COMMENT "Building the Rust example"
  VERBATIM)
add_dependencies(build_arg_min lanefold_c)

add_executable(arg_min_in_rust IMPORTED GLOBAL)
set_target_properties(arg_min_in_rust PROPERTIES IMPORTED_LOCATION ${program})
add_dependencies(arg_min_in_rust build_arg_min)
lanefold_test_example(arg_min_in_rust)
