# Sets LANEFOLD_HAS_MPI. Where it is true, lanefold::mpi is the templates with what interop/mpi.hpp needs.

set(LANEFOLD_HAS_MPI OFF)
if(NOT LANEFOLD_USE_MPI)
  return()
endif()

find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "No MPI found: building without lanefold::mpi")
  return()
endif()

add_library(lanefold_mpi INTERFACE)
add_library(lanefold::mpi ALIAS lanefold_mpi)
target_link_libraries(lanefold_mpi INTERFACE lanefold::lanefold MPI::MPI_CXX)
set(LANEFOLD_HAS_MPI ON)
