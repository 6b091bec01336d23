# liblanefold: the run-time compiler (src) behind the C ABI. It links to no CUDA library.

set(headers ${PROJECT_SOURCE_DIR}/include)
set(runtime ${PROJECT_SOURCE_DIR}/src)

# The headers that generated source may include. The library carries them, and all that they include.
file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS RELATIVE ${headers} ${headers}/lanefold/algorithms/*.hpp
     ${headers}/lanefold/iterators/*.hpp)
list(FILTER kernel_headers EXCLUDE REGEX "(schedule|call_sizes|tuning|index_limit).hpp$")
list(APPEND kernel_headers lanefold/collectives.hpp lanefold/device_runtime.hpp)
set(support_headers generate/entry_support.hpp generate/op_vocabulary.hpp generate/kernel_vocabulary.hpp
    generate/thread_vocabulary.hpp)
file(GLOB_RECURSE all_headers CONFIGURE_DEPENDS ${headers}/*.hpp ${runtime}/generate/*.hpp)
set(embedded_headers ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp)
add_custom_command(
  OUTPUT ${embedded_headers}
  COMMAND ${CMAKE_COMMAND} "-DFOLDERS=${headers};${runtime}" "-DROOTS=${kernel_headers};${support_headers}"
          -DOUTPUT=${embedded_headers} -P ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  DEPENDS ${all_headers} ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  COMMENT "Embedding the kernel headers"
  VERBATIM)

# Defines a function of src/cache/digests.hpp, over the sources whose paths match the pattern.
function(lanefold_digest function pattern)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${headers}/*.?pp ${runtime}/*.?pp)
  list(FILTER sources INCLUDE REGEX ${pattern})
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  set(script ${PROJECT_SOURCE_DIR}/cmake/DigestSources.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${sources}" -DOUTPUT=${output} -P ${script}
    DEPENDS ${sources} ${script}
    VERBATIM)
  set(generated_sources ${generated_sources} ${output} PARENT_SCOPE)
endfunction()

set(generated_sources ${embedded_headers})
lanefold_digest(compiler_digest "^src/(compile/|cache/)")
lanefold_digest(kernel_digest "^(include/|src/(algorithms|cache|compile|describe|generate|launch)/)")
# The linter reads the joined sources before these exist.
set_source_files_properties(${generated_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_target(lanefold_embedded_headers DEPENDS ${generated_sources})

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${runtime}/*.cpp ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
set_property(GLOBAL PROPERTY lanefold_c_sources ${library_sources} ${generated_sources})

# NVTX is only a header. It comes with the CUDA toolkit, and for a wheel from the package nvidia-nvtx.
find_path(LANEFOLD_NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES nvidia/cu13/include)

# lanefold_add_c_library(<target>)
#
# Adds a copy of the library, from any folder. Tests use it for copies under the sanitizers.
function(lanefold_add_c_library target)
  get_property(sources GLOBAL PROPERTY lanefold_c_sources)
  set(c_api ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_library(${target} SHARED ${sources})
  add_dependencies(${target} lanefold_embedded_headers)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${c_api}>
                                              $<BUILD_INTERFACE:${lanefold_SOURCE_DIR}/include>
                                       PRIVATE ${lanefold_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE lanefold::lanefold Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(${target} PRIVATE LANEFOLD_VERSION_MAJOR=${lanefold_VERSION_MAJOR}
                                               LANEFOLD_VERSION_MINOR=${lanefold_VERSION_MINOR}
                                               LANEFOLD_VERSION_PATCH=${lanefold_VERSION_PATCH})
  target_compile_definitions(${target} PRIVATE LANEFOLD_HAS_NVTX=$<BOOL:${LANEFOLD_NVTX_INCLUDE}>)
  target_include_directories(${target} SYSTEM PRIVATE $<$<BOOL:${LANEFOLD_NVTX_INCLUDE}>:${LANEFOLD_NVTX_INCLUDE}>)
  # Compiled code and OpenMP's threads outlive every plan, so the library is never unloaded.
  target_link_options(${target} PRIVATE LINKER:--version-script=${c_api}/exports.map LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                             LINK_DEPENDS ${c_api}/exports.map)
endfunction()

lanefold_add_c_library(lanefold_c)
add_library(lanefold::c ALIAS lanefold_c)
set_target_properties(lanefold_c PROPERTIES UNITY_BUILD ${LANEFOLD_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 32)

# The soname changes only when a program that was linked to the last would break.
set(abi_version 1)
set_target_properties(lanefold_c PROPERTIES OUTPUT_NAME lanefold SOVERSION ${abi_version}
                                            VERSION ${abi_version}.${PROJECT_VERSION})

# A parent project that uses only the templates need not wait for the library.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT LANEFOLD_INSTALL)
  set_target_properties(lanefold_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
