cmake_minimum_required(VERSION 3.25)
project(cuda_user LANGUAGES CXX CUDA)

find_package(lanefold 0.1 REQUIRED)
add_executable(chunked_sum ../programs/chunked_sum.cu)
target_link_libraries(chunked_sum PRIVATE lanefold::lanefold)
