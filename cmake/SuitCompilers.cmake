# lanefold_suit_compilers(<target of the templates>)
#
# Adds what depends on the user's compilers: C++20 for nvcc, and OpenMP where there is one. The installed
# package calls it too, since it may be used with other compilers than those that built it. BUILD_INTERFACE
# keeps what it finds while building out of that package.
function(lanefold_suit_compilers target)
  if("cuda_std_20" IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
  else()
    # CUDA is not enabled yet, or CMake is older than 3.25.2 and does not know that nvcc has C++20.
    target_compile_options(${target} BEFORE INTERFACE $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>)
  endif()

  if(NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    message(STATUS "No OpenMP found: Lanefold's host back end runs on one thread")
    return()
  endif()
  target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
  # The imported target's flag reaches C++ sources only.
  set(nvcc_option $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${OpenMP_CXX_FLAGS}>)
  target_compile_options(${target} INTERFACE $<BUILD_INTERFACE:${nvcc_option}>)
endfunction()
