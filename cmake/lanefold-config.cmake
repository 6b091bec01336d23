# find_package(lanefold [COMPONENTS c mpi])
#
#   lanefold::lanefold  The templates.
#   lanefold::c         The C ABI and jit.hpp, unless Lanefold was built without them.
#   lanefold::mpi       The templates with MPI. MPI is sought only if this component is named.

if(NOT TARGET lanefold::lanefold)
  include(${CMAKE_CURRENT_LIST_DIR}/lanefold-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/SuitCompilers.cmake)
  lanefold_suit_compilers(lanefold::lanefold)
endif()

if("mpi" IN_LIST lanefold_FIND_COMPONENTS AND CMAKE_CXX_COMPILER_LOADED AND NOT TARGET lanefold::mpi)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    add_library(lanefold::mpi INTERFACE IMPORTED)
    target_link_libraries(lanefold::mpi INTERFACE lanefold::lanefold MPI::MPI_CXX)
  endif()
endif()

foreach(lanefold_component IN LISTS lanefold_FIND_COMPONENTS)
  if(TARGET lanefold::${lanefold_component})
    set(lanefold_${lanefold_component}_FOUND TRUE)
    continue()
  endif()
  set(lanefold_${lanefold_component}_FOUND FALSE)
  if(lanefold_FIND_REQUIRED_${lanefold_component})
    set(lanefold_FOUND FALSE)
    string(CONCAT lanefold_NOT_FOUND_MESSAGE
           "The component '${lanefold_component}' is missing. There are two: 'c' needs a Lanefold that was built "
           "with LANEFOLD_BUILD_C_API, and 'mpi' needs MPI and the language CXX.")
  endif()
endforeach()
