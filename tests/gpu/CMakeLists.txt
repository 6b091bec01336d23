# What only a real GPU can show. The tests are plain C++ over support/route.hpp, so few sources need nvcc.

add_library(gpu_test_common OBJECT kernel_paths_test.cpp support/c_abi_route.cpp support/patterns.cu)
target_include_directories(gpu_test_common PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpu_test_common PUBLIC lanefold::lanefold lanefold::c lanefold_test_main CUDA::cudart_static)

lanefold_add_test_executable(gpu_test GPU_ONLY
  SOURCES checked_mode_test.cpp graphs_test.cpp host_memory_test.cpp huge_counts_test.cpp launch_order_test.cpp
          many_segments_test.cu memory_use_test.cpp queued_work_test.cpp sorts_test.cu threads_test.cpp
          support/blocker.cu
          support/c_abi_grouping_route.cpp support/grouping_workload.cpp support/template_grouping_route.cu
          support/template_route.cu
  LIBRARIES gpu_test_common
  DEFINITIONS FORCED_ARCHITECTURE=0)

lanefold_register_test(gpu.kernel_paths TARGET gpu_test FILTER KernelPaths.* LABELS gpu sanitizer)
lanefold_register_test(gpu.grouping_kernels TARGET gpu_test FILTER GroupingKernels.* LABELS gpu sanitizer)
lanefold_register_test(gpu.graphs TARGET gpu_test FILTER Graphs.* LABELS gpu)
lanefold_register_test(gpu.threads TARGET gpu_test FILTER Threads.* LABELS gpu)
lanefold_register_test(gpu.huge_counts TARGET gpu_test FILTER HugeCounts.* LABELS gpu)
lanefold_register_test(gpu.memory_use TARGET gpu_test FILTER MemoryUse.* LABELS gpu SERIAL)
# Streams that shared one of the default eight hardware queues could wait for each other's blockers.
lanefold_register_test(gpu.queued_work TARGET gpu_test FILTER QueuedWork.* LABELS gpu SERIAL
                       ENVIRONMENT CUDA_DEVICE_MAX_CONNECTIONS=32)
lanefold_register_test(gpu.others TARGET gpu_test LABELS gpu
                       FILTER -KernelPaths.*:GroupingKernels.*:Graphs.*:Threads.*:HugeCounts.*:MemoryUse.*:QueuedWork.*)

# The code for cards before Hopper, as PTX that the driver compiles for whichever card is here.
foreach(architecture 75 80)
  set(name gpu_test_compute_${architecture})
  lanefold_add_test_executable(${name} GPU_ONLY SOURCES support/template_route.cu LIBRARIES gpu_test_common
                               DEFINITIONS FORCED_ARCHITECTURE=${architecture})
  set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
  lanefold_register_test(gpu.compute_${architecture} TARGET ${name} LABELS gpu)
endforeach()
