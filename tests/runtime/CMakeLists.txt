# How the library lives in a process: what it keeps loaded, forks, and the tools and drivers that it meets.

lanefold_add_c_api_executable(runtime_process_test SOURCES process_test.cpp LIBRARIES lanefold::c c_api_test_checks)
lanefold_register_test(runtime.process TARGET runtime_process_test)

if(NOT LANEFOLD_HAS_CUDA)
  return()
endif()

# The library asks the loader for libcuda.so.1, and so gets the one that this program has linked.
add_library(modest_driver SHARED support/modest_driver.cpp)
target_include_directories(modest_driver PUBLIC .. PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_features(modest_driver PRIVATE cxx_std_20)
set_target_properties(modest_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default)

add_library(modest_nvrtc MODULE support/modest_nvrtc.cpp)
target_link_libraries(modest_nvrtc PRIVATE -Wl,--no-as-needed CUDA::nvrtc)
set_target_properties(modest_nvrtc PROPERTIES CXX_VISIBILITY_PRESET default)

lanefold_add_c_api_executable(runtime_driver_test SOURCES driver_test.cpp
                              LIBRARIES lanefold::c c_api_test_checks modest_driver)
# An RPATH comes before LD_LIBRARY_PATH, which may lead to a real driver.
target_link_options(runtime_driver_test PRIVATE LINKER:--disable-new-dtags)
add_dependencies(runtime_driver_test modest_nvrtc old_nvrtc)
set(candidates $<TARGET_FILE:old_nvrtc> $<TARGET_FILE:CUDA::nvrtc> $<TARGET_FILE:modest_nvrtc>)
list(JOIN candidates ":" candidates)
lanefold_register_test(runtime.driver TARGET runtime_driver_test FILTER ModestDriver.*
                       ENVIRONMENT LANEFOLD_NVRTC=${candidates})
lanefold_register_test(runtime.newer_nvrtc TARGET runtime_driver_test FILTER OnlyANewerNvrtc.*
                       ENVIRONMENT LANEFOLD_NVRTC=$<TARGET_FILE:CUDA::nvrtc>)

# Some cases reset the device, so these have a program to themselves.
lanefold_add_test_executable(runtime_gpu_test GPU_ONLY
  SOURCES gpu_contexts_test.cpp gpu_graphs_test.cpp support/gpu_calls.cu support/per_thread_unit.cu
          ../gpu/support/blocker.cu
  LIBRARIES lanefold::c CUDA::cudart_static)
set_source_files_properties(support/per_thread_unit.cu PROPERTIES COMPILE_OPTIONS --default-stream=per-thread)
lanefold_register_test(runtime.gpu TARGET runtime_gpu_test LABELS gpu)
