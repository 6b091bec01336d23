# A project whose only language is CUDA. It takes Lanefold from the folder SOURCE, or else as a package.
cmake_minimum_required(VERSION 3.25)
project(cuda_user LANGUAGES CUDA)

if(SOURCE)
  add_subdirectory(${SOURCE} lanefold)
else()
  find_package(lanefold 0.1 REQUIRED)
endif()

add_executable(chunked_sum ../programs/chunked_sum.cu)
target_link_libraries(chunked_sum PRIVATE lanefold::lanefold)
