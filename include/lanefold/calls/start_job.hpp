// Hands a job to the back end, once its call has been checked.
#pragma once

#include <lanefold/algorithms/framework/counted/host.hpp>
#include <lanefold/algorithms/framework/counted/kernel.hpp>
#include <lanefold/backends/backend.hpp>
#include <lanefold/backends/host.hpp>
#include <lanefold/calls/host_code.hpp>

namespace lanefold::detail {

// With a `source`, the count is only a bound. The host has no use for the schedule, nor for the scratch.
template <class Backend, class Job, class Source>
void start_job(const Backend& backend, const Job& job, int64 count, const Source& source,
               const schedule& plan, void* scratch) {
  if constexpr (!is_same<Source, fixed_count>) {
    detail::start_job(backend, counted_job<Job, Source>{job, source}, count, fixed_count{}, plan, scratch);
  } else if constexpr (runs_kernels<Backend>) {
    if (plan.tiles.tile_count > 0) kernel_backend<Backend>::launch(backend, job, plan, scratch);
  } else {
    const allocator_heap heap(backend.memory());
    const heap_scope scope(heap.if_given());
    run_host_job(job, count);
  }
}

}  // namespace lanefold::detail
