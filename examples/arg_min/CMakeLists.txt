# CMake has no Rust language, so rustc is run as a command.
find_program(LANEFOLD_RUSTC rustc)
if(LANEFOLD_RUSTC)
  # rustup installs a rustc that fails until it is given a toolchain.
  execute_process(COMMAND ${LANEFOLD_RUSTC} --version RESULT_VARIABLE rustc_status OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT LANEFOLD_RUSTC OR NOT rustc_status EQUAL 0)
  lanefold_skip_example(arg_min_in_rust "it needs rustc")
  return()
endif()

set(program ${CMAKE_CURRENT_BINARY_DIR}/arg_min)
set(library_folder $<TARGET_FILE_DIR:lanefold::c>)
add_custom_command(
  OUTPUT ${program}
  COMMAND ${LANEFOLD_RUSTC} --edition 2021 ${CMAKE_CURRENT_SOURCE_DIR}/main.rs -o ${program}
          -L ${library_folder} -C link-arg=-Wl,-rpath,${library_folder}
          $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Dwarnings>
  DEPENDS main.rs lanefold.rs lanefold::c
  COMMENT "Building the Rust example"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(build_arg_min ALL DEPENDS ${program})

add_executable(arg_min_in_rust IMPORTED GLOBAL)
set_target_properties(arg_min_in_rust PROPERTIES IMPORTED_LOCATION ${program})
add_dependencies(arg_min_in_rust build_arg_min)
lanefold_test_example(arg_min_in_rust)
