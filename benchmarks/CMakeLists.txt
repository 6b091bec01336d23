set(LANEFOLD_BENCH_CCCL "" CACHE PATH "A CCCL checkout to measure against, instead of the toolkit's")

add_executable(lanefold_bench main.cpp host/suite.cpp)
target_include_directories(lanefold_bench PRIVATE .)
target_link_libraries(lanefold_bench PRIVATE lanefold::lanefold benchmark::benchmark)

find_package(TBB CONFIG QUIET)
if(TBB_FOUND)
  target_compile_definitions(lanefold_bench PRIVATE LANEFOLD_BENCH_HAS_TBB)
  target_link_libraries(lanefold_bench PRIVATE TBB::tbb)
else()
  message(STATUS "No oneTBB (Debian and Ubuntu: libtbb-dev): the host scan is timed without a peer")
endif()

if(NOT LANEFOLD_HAS_CUDA)
  return()
endif()

# Apart from our own code, so that the two may use different versions of CCCL.
add_library(lanefold_bench_peers OBJECT device/cub_reduce.cu device/cub_scan.cu device/cub_segments.cu
            device/cub_selection.cu device/cub_sort.cu device/cub_statistics.cu device/peer_transform.cu)
target_include_directories(lanefold_bench_peers PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_compile_options(lanefold_bench_peers PRIVATE $<TARGET_PROPERTY:lanefold::lanefold,INTERFACE_COMPILE_OPTIONS>)
if(LANEFOLD_BENCH_CCCL)
  target_include_directories(lanefold_bench_peers BEFORE PRIVATE ${LANEFOLD_BENCH_CCCL}/cub
                             ${LANEFOLD_BENCH_CCCL}/thrust ${LANEFOLD_BENCH_CCCL}/libcudacxx/include)
endif()

target_sources(lanefold_bench PRIVATE builds/suite.cpp device/arena.cu device/c_abi.cpp device/overhead.cu
                                      device/segment_layout.cpp device/suite.cpp device/template_sorts.cu
                                      device/templates.cu device/workloads.cpp)
target_compile_definitions(lanefold_bench PRIVATE LANEFOLD_BENCH_HAS_CUDA)
target_link_libraries(lanefold_bench PRIVATE lanefold_bench_peers lanefold::c CUDA::cudart_static CUDA::nvrtc)

add_executable(lanefold_bench_merges merges.cu)
target_link_libraries(lanefold_bench_merges PRIVATE lanefold::lanefold CUDA::cudart_static)

list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_include)
set_property(SOURCE builds/suite.cpp PROPERTY COMPILE_DEFINITIONS NVCC="${CMAKE_CUDA_COMPILER}"
             TOOLKIT_INCLUDE="${toolkit_include}" SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

add_executable(lanefold_bench_everyday everyday.cu)
target_compile_options(lanefold_bench_everyday PRIVATE --extended-lambda)
target_link_libraries(lanefold_bench_everyday PRIVATE lanefold::lanefold CUDA::cudart_static)
