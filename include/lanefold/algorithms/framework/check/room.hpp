// Checks, after a job, that its results ended before other memory of the call.
#pragma once

#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/core/fault.hpp>
#include <lanefold/iterators/access.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

template <class Size>
struct room_check_job {
  Size size;
  int64 room;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE void check() const {
    const auto results = detail::convert<int64>(access::read(size, 0));
    if (results > room) report({fault_kind::output_overruns, 0, results, room});
  }
};

template <class Size>
LANEFOLD_DEVICE void run_kernel(const room_check_job<Size>& job, const tiling& /*tiles*/) {
  wait_for_earlier_kernels();
  if (thread_index() == 0) job.check();
}

template <class Size>
void run_on_host(const room_check_job<Size>& job, const host_call& /*call*/) {
  job.check();
}

inline schedule room_check_schedule() { return cut_into_tiles(1, warp_lanes, 1); }

}  // namespace lanefold::detail
