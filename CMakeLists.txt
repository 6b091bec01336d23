cmake_minimum_required(VERSION 3.25)
project(lanefold VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Scan, reduce and transform over composable iterators, on GPUs and CPUs")

option(LANEFOLD_USE_CUDA "Use the CUDA toolkit where it is installed" ON)
option(LANEFOLD_BUILD_C_API "Build liblanefold, the run-time compiler and its C ABI" ON)
option(LANEFOLD_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LANEFOLD_BUILD_TESTS "Build the tests (needs GoogleTest)" OFF)
option(LANEFOLD_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Cuda)
include(Sanitizers)
if(PROJECT_IS_TOP_LEVEL)
  include(CompilerOptions)
endif()

add_library(lanefold_headers INTERFACE)
add_library(lanefold::lanefold ALIAS lanefold_headers)
target_include_directories(lanefold_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(lanefold_headers INTERFACE cxx_std_20)
if("cuda_std_20" IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
  target_compile_features(lanefold_headers INTERFACE cuda_std_20)
else()
  # CMake learnt in 3.25.2 that nvcc has C++20.
  target_compile_options(lanefold_headers INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
endif()

# It lets kernels use items such as std::pair and std::array.
target_compile_options(lanefold_headers INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--expt-relaxed-constexpr>)

find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_link_libraries(lanefold_headers INTERFACE OpenMP::OpenMP_CXX)
  # The imported target's flag reaches C++ sources only.
  target_compile_options(lanefold_headers INTERFACE
                         $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${OpenMP_CXX_FLAGS}>)
endif()

if(LANEFOLD_BUILD_TESTS)
  enable_testing()
  include(Testing)
endif()

if(LANEFOLD_BUILD_C_API)
  add_subdirectory(c_api)
endif()
if(LANEFOLD_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LANEFOLD_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(LANEFOLD_BUILD_BENCHMARKS)
  find_package(benchmark QUIET)
  if(NOT benchmark_FOUND)
    message(FATAL_ERROR "The benchmarks need Google Benchmark (Debian and Ubuntu: libbenchmark-dev).")
  endif()
  add_subdirectory(benchmarks)
endif()
