# One set of sources, built once for each back end; support/backend.hpp picks it. Suites whose names begin
# with Long run in `make test-long` only.
set(every_backend
    accumulator_test.cpp accuracy_test.cpp bad_input_test.cpp buffers_test.cpp built_in_test.cpp init_test.cpp
    item_types_test.cpp iterator_trees_test.cpp iterators_test.cpp large_counts_test.cpp overlap_test.cpp uses_test.cpp)

# Each algorithm's own file, and those that take many algorithms through one feature.
file(GLOB algorithms CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ../algorithms/*_test.cpp)
list(APPEND algorithms bad_data_test.cpp bools_test.cpp captures_test.cpp checked_mode_test.cpp future_count_test.cpp)

# Builds sources as one translation unit. They share most of their kernels, and all of their headers.
function(lanefold_join_sources result file_name)
  list(TRANSFORM ARGN REPLACE "^(.+)$" "#include \"templates/\\1\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" content ${includes})
  file(CONFIGURE OUTPUT ${file_name} CONTENT "${content}")
  set(${result} ${CMAKE_CURRENT_BINARY_DIR}/${file_name} PARENT_SCOPE)
endfunction()

set(host_sources ${every_backend} calls_test.cpp host_memory_test.cpp operators_test.cpp schedules_test.cpp
                 standard_library_test.cpp)
if(TARGET OpenMP::OpenMP_CXX)
  list(APPEND host_sources host_threads_test.cpp)
endif()
lanefold_join_sources(joined host.cpp ${host_sources})
lanefold_join_sources(joined_algorithms algorithms.cpp ${algorithms})
lanefold_add_test_executable(templates_host SOURCES ${joined} ${joined_algorithms})
lanefold_register_test(templates.host TARGET templates_host FILTER -Long*)
lanefold_register_test(templates.host.long TARGET templates_host FILTER Long* LABELS long)

# Never built: it gives editors a compile command for each source.
add_library(templates_sources OBJECT EXCLUDE_FROM_ALL ${host_sources} ${algorithms})
target_link_libraries(templates_sources PRIVATE lanefold::lanefold GTest::gmock)
target_include_directories(templates_sources PRIVATE ${PROJECT_SOURCE_DIR}/tests)

lanefold_join_sources(joined simulator.cpp ${every_backend} host_memory_test.cpp)
lanefold_add_test_executable(templates_simulator SOURCES ${joined} ${joined_algorithms}
                             DEFINITIONS LANEFOLD_TEST_SIMULATOR)
# These two take most of the build's time. At -O0 they would lose more in running than they gain.
foreach(program templates_host templates_simulator)
  target_compile_options(${program} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()
lanefold_register_test(templates.simulator TARGET templates_simulator FILTER -Long*)
lanefold_register_test(templates.simulator.full_tiles TARGET templates_simulator FILTER -Long* LABELS long
                       ENVIRONMENT LANEFOLD_TEST_FULL_TILES=1)
lanefold_register_test(templates.simulator.long TARGET templates_simulator FILTER Long* LABELS long
                       ENVIRONMENT LANEFOLD_TEST_FULL_TILES=1)
foreach(seed 1 2 3 4)
  lanefold_register_test(templates.simulator.seed_${seed} TARGET templates_simulator FILTER -Long* LABELS long
                         ENVIRONMENT LANEFOLD_TEST_SEED=${seed})
endforeach()

lanefold_join_sources(joined all_sanitized.cpp ${every_backend} host_memory_test.cpp operators_test.cpp)
lanefold_add_test_executable(templates_all_sanitized SOURCES ${joined} ${joined_algorithms}
                             DEFINITIONS LANEFOLD_TEST_SIMULATOR SANITIZE address)
lanefold_register_test(templates.simulator.all_sanitized TARGET templates_all_sanitized FILTER -Long*
                       LABELS long)

lanefold_add_test_executable(templates_wide_host SOURCES odd_items_test.cpp sort_wide_test.cpp)
lanefold_register_test(templates.host.odd_items TARGET templates_wide_host LABELS long)
lanefold_add_test_executable(templates_wide_sanitized SOURCES odd_items_test.cpp sort_wide_test.cpp
                             DEFINITIONS LANEFOLD_TEST_SIMULATOR SANITIZE address)
lanefold_register_test(templates.simulator.odd_items TARGET templates_wide_sanitized FILTER -Long*
                       LABELS long)

lanefold_add_test_executable(templates_many_trees SOURCES iterator_trees_test.cpp
                             DEFINITIONS LANEFOLD_TEST_SIMULATOR LANEFOLD_TEST_MANY_TREES)
target_compile_options(templates_many_trees PRIVATE -O0)
lanefold_register_test(templates.simulator.many_trees TARGET templates_many_trees LABELS long)
set_target_properties(templates_many_trees templates_wide_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set_target_properties(templates_all_sanitized templates_many_trees templates_wide_host templates_wide_sanitized
                      PROPERTIES EXCLUDE_FROM_ALL ON)

if(LANEFOLD_HAS_CUDA)
  # Several units, so that a machine with a GPU can use more than one core on them.
  set(slow_to_compile item_types_test.cpp iterator_trees_test.cpp)
  set(others ${every_backend})
  list(REMOVE_ITEM others ${slow_to_compile})
  lanefold_join_sources(item_types cuda_item_types.cu item_types_test.cpp)
  lanefold_join_sources(trees cuda_iterator_trees.cu iterator_trees_test.cpp)
  lanefold_join_sources(joined cuda.cu ${others})
  set(folds "/(built_in_folds|by_key|reduce|scan|segmented)_")
  set(tensors "/(layout|lines|rows)_")
  set(sorts "/(radix_levels|sort)_")
  set(top_k_and_groups "/(groups|top_k)_")
  set(other_algorithms "/")
  set(features ".")
  set(remaining ${algorithms})
  set(cuda_algorithms)
  foreach(group folds tensors sorts top_k_and_groups other_algorithms features)
    set(members ${remaining})
    list(FILTER members INCLUDE REGEX ${${group}})
    list(REMOVE_ITEM remaining ${members})
    lanefold_join_sources(unit cuda_${group}.cu ${members})
    list(APPEND cuda_algorithms ${unit})
  endforeach()
  lanefold_add_test_executable(templates_cuda GPU_ONLY SOURCES ${joined} ${item_types} ${trees} ${cuda_algorithms})
  set(algorithm_suites AdjacentDifference.*:AliasedRanges.*:Bools.*:BuiltInFolds.*:ByKey.*:CheckedMode.*:Collectives.*:Extremum.*:Find.*:ForEach.*:FutureCount.*:Groups.*:Histogram.*:Lines.*:MatrixRows.*:Merges.*:Repeat.*:Scatter.*:Search.*:Segments.*:Selection.*:Sort.*:Teams.*:TopK.*)
  lanefold_register_test(templates.cuda TARGET templates_cuda
                         FILTER -Long*:ItemTypes.*:IteratorTrees.*:${algorithm_suites} LABELS gpu)
  lanefold_register_test(templates.cuda.algorithms TARGET templates_cuda FILTER ${algorithm_suites}
                         LABELS gpu sanitizer)
  lanefold_register_test(templates.cuda.items_and_trees TARGET templates_cuda FILTER ItemTypes.*:IteratorTrees.*
                         LABELS gpu sanitizer)
  lanefold_register_test(templates.cuda.long TARGET templates_cuda FILTER Long* LABELS gpu long)

  # Long on the other back ends, but nothing else takes these keys and items through a GPU's sorts.
  lanefold_join_sources(odd_items cuda_odd_items.cu odd_items_test.cpp)
  lanefold_join_sources(wide_sorts cuda_sort_wide.cu sort_wide_test.cpp)
  lanefold_add_test_executable(templates_wide_cuda GPU_ONLY SOURCES ${odd_items} ${wide_sorts})
  lanefold_register_test(templates.cuda.odd_items TARGET templates_wide_cuda LABELS gpu)

  lanefold_add_test_executable(templates_no_gpu SOURCES no_gpu_test.cu)
  lanefold_register_test(templates.cuda.no_gpu TARGET templates_no_gpu ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

  # For the card with the fewest threads, and against a function that was compiled apart.
  set(build_bounds ${CMAKE_CUDA_COMPILER} -std=c++20 -arch=sm_75 -Xptxas=--warning-as-error
                   -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/launch_bounds.cu)
  add_test(NAME templates.launch_bounds.whole COMMAND ${build_bounds} -cubin -o launch_bounds.cubin)
  add_test(NAME templates.launch_bounds.linked
           COMMAND ${build_bounds} ${PROJECT_SOURCE_DIR}/tests/toolchain/linked/hungry.cu -rdc=true -dlink
                   -o launch_bounds.o)

  # With -isystem, as an installed package is included, nvcc's warnings would not even show.
  function(lanefold_expect_nvcc_error mistake message)
    string(TOLOWER templates.mistakes.${mistake} name)
    add_test(NAME ${name}
             COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda -cuda -o ${name}.ii -D${mistake}
                     -isystem ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/mistakes/wrong_side.cu)
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${message}" LABELS long)
  endfunction()
  lanefold_expect_nvcc_error(HOST_OPERATOR "host_number::operator")
  lanefold_expect_nvcc_error(FUNCTION_POINTER "through its host address")
  lanefold_expect_nvcc_error(DEVICE_LAMBDA "cannot call a __device__ lambda")
  lanefold_expect_nvcc_error(DEVICE_FUNCTOR "__device__ function..device_sum")
  lanefold_expect_nvcc_error(DEVICE_FUNCTOR_IN_ITERATOR "__device__ function..device_negation")

  # PyTorch's extensions are built like this.
  add_test(NAME templates.wrapped_namespace
           COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -ptx -o wrapped_namespace.ptx -D THRUST_CUB_WRAPPED_NAMESPACE=wrapped
                   -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/wrapped_namespace.cu)
  set_tests_properties(templates.launch_bounds.linked templates.wrapped_namespace PROPERTIES LABELS long)
endif()

foreach(topic scan reduce transform iterators others sort habits teams old_standard)
  add_test(NAME templates.mistakes.${topic}
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DINCLUDE=${PROJECT_SOURCE_DIR}/include
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes/${topic}.cpp -DSTANDARD=$<$<STREQUAL:${topic},old_standard>:17>
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/mistakes/check.cmake)
endforeach()
