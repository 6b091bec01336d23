if(NOT LANEFOLD_HAS_MPI OR NOT MPIEXEC_EXECUTABLE)
  lanefold_skip_test(mpi.host "MPI is off or missing (Debian and Ubuntu: libopenmpi-dev and openmpi-bin).")
  return()
endif()

# MPI's own C++ bindings would only slow the build.
set(with_mpi LIBRARIES lanefold::mpi DEFINITIONS OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

lanefold_add_test_executable(mpi_host SOURCES host_test.cpp ${with_mpi})
target_compile_options(mpi_host PRIVATE -O0)
lanefold_register_test(mpi.host TARGET mpi_host RANKS 4 TIMEOUT 120)

if(LANEFOLD_HAS_CUDA)
  lanefold_add_test_executable(mpi_cuda GPU_ONLY SOURCES cuda_test.cu ${with_mpi})
  lanefold_register_test(mpi.cuda TARGET mpi_cuda RANKS 2 LABELS gpu)
endif()
