// Runs any scan's host loop from the last item to the first.
#pragma once

#include <lanefold/algorithms/fold/reversed/job.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>

namespace lanefold::detail {

template <class Job>
void run_on_host(const reversed_job<Job>& reversed, const host_call& call) {
  run_on_host(mirror_job(reversed.job, call.count), call);
}

}  // namespace lanefold::detail
