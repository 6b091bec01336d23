// A search by row is a transform, whose results are known to be at most the length of a row.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/map/row_search/job.hpp>
#include <lanefold/algorithms/map/transform/kernel.hpp>

namespace lanefold::detail {

template <class In, class Out, class Finder>
LANEFOLD_DEVICE void run_kernel(const row_search_job<In, Out, Finder>& job, const tiling& tiles) {
  const auto op = job.op_for(tiles.item_count);
  with_needed_check(job.out, op.row_length,
                    [&](const auto& out) { transform_tile<1>(job.numbered_queries(), out, op, tiles); });
}

}  // namespace lanefold::detail
