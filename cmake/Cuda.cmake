# Sets LANEFOLD_HAS_CUDA. Where it is true, .cu sources compile and the CUDA:: targets exist.

set(LANEFOLD_HAS_CUDA OFF)
if(NOT LANEFOLD_USE_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(LANEFOLD_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda
               PATH_SUFFIXES bin)
  if(NOT LANEFOLD_NVCC)
    message(STATUS "No CUDA toolkit found: building for the host and the simulator only")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER ${LANEFOLD_NVCC} CACHE FILEPATH "The CUDA compiler")
endif()

# One architecture only, since each further one costs as much build time again.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE gpu_query_status OUTPUT_QUIET ERROR_QUIET)
  if(gpu_query_status EQUAL 0)
    set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures")
  else()
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "CUDA architectures")
  endif()
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(LANEFOLD_HAS_CUDA ON)
