# A project that has no C++ compiler.
cmake_minimum_required(VERSION 3.25)
project(c_user LANGUAGES C)

find_package(lanefold 9999 QUIET)
if(lanefold_FOUND)
  message(FATAL_ERROR "Version ${lanefold_VERSION} passed for a later one")
endif()
find_package(lanefold QUIET COMPONENTS mpi)
if(lanefold_FOUND)
  message(FATAL_ERROR "The component mpi was found, though it needs C++")
endif()

find_package(lanefold 0.1 REQUIRED COMPONENTS c)
add_executable(row_offsets ../programs/row_offsets.c)
target_link_libraries(row_offsets PRIVATE lanefold::c)
