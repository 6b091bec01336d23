// A search is a transform, whose results are known to be at most the number of sorted items.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/map/search/find_bound.hpp>
#include <lanefold/algorithms/map/transform/kernel.hpp>

namespace lanefold::detail {

template <class Inputs, class Out, class Side, bound_kind Kind, class Sorted, class Less>
LANEFOLD_DEVICE void run_kernel(
    const transform_job<1, Inputs, Out, find_bound<Side, Kind, Sorted, Less>>& job, const tiling& tiles) {
  with_needed_check(job.out, job.op.sorted_count,
                    [&](const auto& out) { transform_tile<1>(job.inputs, out, job.op, tiles); });
}

}  // namespace lanefold::detail
