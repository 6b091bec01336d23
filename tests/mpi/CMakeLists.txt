function(lanefold_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped LABELS "${ARGN}")
endfunction()

# For .ci/run, which compiles the GPU's test even where it cannot run.
add_custom_target(mpi_tests)

if(NOT LANEFOLD_HAS_MPI OR NOT MPIEXEC_EXECUTABLE)
  lanefold_skip_test(mpi.host "MPI is off or missing (Debian and Ubuntu: libopenmpi-dev and openmpi-bin).")
  return()
endif()

# MPI's own C++ bindings would only slow the build.
set(with_mpi LIBRARIES lanefold::mpi DEFINITIONS OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

lanefold_add_test_executable(mpi_host SOURCES host_test.cpp ${with_mpi})
target_compile_options(mpi_host PRIVATE -O0)
lanefold_register_test(mpi.host TARGET mpi_host RANKS 4 TIMEOUT 120)
add_dependencies(mpi_tests mpi_host)

if(LANEFOLD_HAS_CUDA)
  lanefold_add_test_executable(mpi_cuda SOURCES cuda_test.cu ${with_mpi})
  add_dependencies(mpi_tests mpi_cuda)

  # Without a GPU, `make test` would spend longer on compiling it than on all the other MPI tests.
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE gpu_query_status OUTPUT_QUIET ERROR_QUIET)
  if(gpu_query_status EQUAL 0)
    lanefold_register_test(mpi.cuda TARGET mpi_cuda RANKS 2 LABELS gpu)
  else()
    lanefold_skip_test(mpi.cuda "nvidia-smi finds no GPU for two ranks to share." gpu)
  endif()
endif()
