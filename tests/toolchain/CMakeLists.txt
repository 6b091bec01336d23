# Linked code, overloads, custom kernels, the device runtime, 16-bit maths and inspection. Cases that run
# are named Suite.Case/<back end>; the others only build, for a named architecture or for the host.

set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
file(MAKE_DIRECTORY ${fixtures})

# Machine code must suit the card that the tests will run on.
set(fixture_arch 90)
if("${CMAKE_CUDA_ARCHITECTURES};${CMAKE_CUDA_ARCHITECTURES_NATIVE}" MATCHES "[0-9]+")
  set(fixture_arch ${CMAKE_MATCH_0})
endif()

# lanefold_add_fixture(<file> <nvcc option>...)
#
# Has nvcc make the file from the source of the same stem in linked/.
function(lanefold_add_fixture file)
  get_filename_component(stem ${file} NAME_WE)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/linked/${stem}.cu)
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_custom_command(
    OUTPUT ${fixtures}/${file}
    COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} -rdc=true -I${PROJECT_SOURCE_DIR}/include ${ARGN} ${source}
            -o ${fixtures}/${file}
    DEPENDS ${source} ${PROJECT_SOURCE_DIR}/include/lanefold/device_runtime.hpp
    VERBATIM)
  target_sources(toolchain_fixtures PRIVATE ${fixtures}/${file})
endfunction()

lanefold_add_c_api_executable(
  toolchain_test
  SOURCES ../c_api/support/backend_test.cpp ../c_api/support/memory.cpp support/fixtures.cpp
          callbacks_test.cpp device_runtime_test.cpp includes_test.cpp inspection_test.cpp kernels_test.cpp
          collectives_test.cpp linked_code_test.cpp narrow_maths_test.cpp overloads_test.cpp teams_test.cpp
  LIBRARIES lanefold::c c_api_test_checks c_api_test_memory ${CMAKE_DL_LIBS}
  DEFINITIONS LANEFOLD_TEST_FIXTURE_ARCH="sm_${fixture_arch}")

if(LANEFOLD_HAS_CUDA)
  target_sources(toolchain_test PRIVATE code_kinds_test.cpp nvtx_test.cpp)

  add_custom_target(toolchain_fixtures)
  set(machine_code -gencode=arch=compute_${fixture_arch},code=sm_${fixture_arch})
  configure_file(linked/scramble.cu ${fixtures}/scramble.cu COPYONLY)
  lanefold_add_fixture(scramble.ptx -ptx -arch=compute_${fixture_arch})
  lanefold_add_fixture(scramble.cubin -cubin ${machine_code})
  lanefold_add_fixture(scramble.fatbin -fatbin ${machine_code})
  lanefold_add_fixture(scramble.o -c ${machine_code})
  lanefold_add_fixture(scramble.a -lib ${machine_code})
  lanefold_add_fixture(scramble.ltoir -ltoir -dlto -arch=sm_${fixture_arch})
  lanefold_add_fixture(make_range.o -c ${machine_code})
  lanefold_add_fixture(hungry.cubin -cubin ${machine_code})

  add_library(nvtx_recorder MODULE support/nvtx_recorder.cpp)
  target_link_libraries(nvtx_recorder PRIVATE CUDA::toolkit)
  set_target_properties(nvtx_recorder PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${fixtures})
  add_dependencies(toolchain_test toolchain_fixtures nvtx_recorder)
endif()

lanefold_register_test(toolchain.builds TARGET toolchain_test FILTER -*/cuda:*/host:*/simulator)
lanefold_register_test(toolchain.host TARGET toolchain_test FILTER */host)
lanefold_register_test(toolchain.simulator TARGET toolchain_test FILTER */simulator
                       ENVIRONMENT ${lanefold_quick_compiler})
lanefold_register_test(toolchain.cuda TARGET toolchain_test FILTER */cuda LABELS gpu)
