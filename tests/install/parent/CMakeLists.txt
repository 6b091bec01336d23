# A project that fetches Lanefold from REPOSITORY at REVISION, and checks that Lanefold leaves it as it was.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES C CXX)
enable_testing()

# Lanefold must cope with an older standard, and with modules that are named like its own.
set(CMAKE_CXX_STANDARD 14)
file(WRITE ${PROJECT_BINARY_DIR}/modules/Cuda.cmake "message(FATAL_ERROR \"This module is the parent's\")")
list(APPEND CMAKE_MODULE_PATH ${PROJECT_BINARY_DIR}/modules)

function(describe_settings result)
  get_property(settings GLOBAL PROPERTY ENABLED_LANGUAGES)
  foreach(name CMAKE_BUILD_TYPE CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD CMAKE_CUDA_ARCHITECTURES
               CMAKE_CUDA_COMPILER CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_INSTALL_LIBDIR BUILD_SHARED_LIBS)
    list(APPEND settings "${name}=${${name}}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

describe_settings(before)
include(FetchContent)
FetchContent_Declare(lanefold GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${REVISION})
FetchContent_MakeAvailable(lanefold)
describe_settings(after)
if(NOT after STREQUAL before)
  message(FATAL_ERROR "Lanefold changed its parent's settings from\n  ${before}\nto\n  ${after}")
endif()

get_property(folders DIRECTORY ${lanefold_SOURCE_DIR} PROPERTY SUBDIRECTORIES)
if(NOT folders STREQUAL "${lanefold_SOURCE_DIR}/c_api")
  message(FATAL_ERROR "Lanefold added more than its library: ${folders}")
endif()

add_executable(row_offsets ../programs/row_offsets.c)
target_link_libraries(row_offsets PRIVATE lanefold::c)

add_executable(templates ../programs/templates.cpp)
target_link_libraries(templates PRIVATE lanefold::lanefold)
