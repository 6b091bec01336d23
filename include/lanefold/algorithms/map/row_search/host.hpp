// A search by row on CPU threads.
#pragma once

#include <lanefold/algorithms/map/row_search/job.hpp>
#include <lanefold/algorithms/map/transform/host.hpp>

namespace lanefold::detail {

template <class In, class Out, class Finder>
void run_on_host(const row_search_job<In, Out, Finder>& job, const host_call& call) {
  if (call.count == 0) return;
  using transform = transform_job<1, decltype(job.numbered_queries()), Out, find_bound_in_row<Finder>>;
  run_on_host(transform{job.numbered_queries(), job.out, job.op_for(call.count)}, call);
}

}  // namespace lanefold::detail
