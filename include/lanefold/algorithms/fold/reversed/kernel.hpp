// Runs any scan's kernel from the last item to the first.
#pragma once

#include <lanefold/algorithms/fold/reversed/job.hpp>

namespace lanefold::detail {

template <class Job>
LANEFOLD_DEVICE void run_kernel(const reversed_job<Job>& reversed, const tiling& tiles) {
  run_kernel(mirror_job(reversed.job, tiles.item_count), tiles);
}

}  // namespace lanefold::detail
