// On the CPU, keys are always sorted.
#pragma once

#include <lanefold/algorithms/group/dense/job.hpp>
#include <lanefold/algorithms/group/sorted/host.hpp>

namespace lanefold::detail {

template <class Job>
void run_on_host(const dense_keys_job<Job>& dense, const host_call& call) {
  run_on_host(dense.job, call);
}

}  // namespace lanefold::detail
