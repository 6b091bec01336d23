// Runs any host loop on fewer items than the call has.
#pragma once

#include <lanefold/algorithms/framework/counted/job.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>

namespace lanefold::detail {

template <class Job, class Source>
void run_on_host(const counted_job<Job, Source>& counted, const host_call& call) {
  const int64 count = count_within(access::read(counted.source, 0), call.count);
  if constexpr (requires { run_empty_on_host(counted.job); }) {
    if (count == 0) return run_empty_on_host(counted.job);
  }
  run_on_host(counted.job, call.with_count(count));
}

}  // namespace lanefold::detail
