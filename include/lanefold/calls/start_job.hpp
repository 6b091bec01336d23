// Starts a job on a back end, once its call has been checked.
#pragma once

#include <lanefold/algorithms/framework/counted/host.hpp>
#include <lanefold/algorithms/framework/counted/kernel.hpp>
#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/host.hpp>
#include <lanefold/calls/host_code.hpp>

namespace lanefold::detail {

// The host needs only the count.
struct prepared_launch {
  int64 count;
  schedule plan{};
  void* scratch = nullptr;
};

// Refuses scratch that will not do.
template <class Backend>
prepared_launch prepare_launch(const Backend& backend, const scheduler& algorithm, const call_sizes& sizes,
                               caller_scratch scratch) {
  prepared_launch launch{sizes.count};
  if constexpr (runs_kernels<Backend>) {
    using device = kernel_backend<Backend>;
    const tuning shapes = device::device_tuning(backend);
    launch.plan = algorithm.plan(sizes, algorithm.items, shapes);
    if (scratch.data != nullptr) {
      launch.scratch = aligned_scratch(scratch, algorithm.scratch_bound(sizes, algorithm.items, shapes));
    }
    if (launch.scratch != nullptr) device::check_reachable(backend, launch.scratch, "the scratch");
  }
  return launch;
}

template <class Backend, class Job, class Source>
void start_job(const Backend& backend, const Job& job, const Source& count_source,
               const prepared_launch& launch) {
  if constexpr (!is_same<Source, fixed_count>) {
    detail::start_job(backend, counted_job<Job, Source>{job, count_source}, fixed_count{}, launch);
  } else if constexpr (runs_kernels<Backend>) {
    if (launch.plan.tiles.tile_count > 0)
      kernel_backend<Backend>::launch(backend, job, launch.plan, launch.scratch);
  } else {
    const allocator_heap heap(backend.memory());
    const heap_scope scope(heap.if_given());
    run_host_job(job, launch.count);
  }
}

}  // namespace lanefold::detail
