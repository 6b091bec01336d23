// A scan or reduce over segments of a fixed length. The schedule chooses between rows and flagged tiles.
#pragma once

#include <lanefold/algorithms/fold/rows/job.hpp>
#include <lanefold/algorithms/fold/rows/reduce.hpp>
#include <lanefold/algorithms/fold/rows/scan.hpp>
#include <lanefold/algorithms/fold/segmented/by_borders.hpp>

namespace lanefold::detail {

template <class T, fold_kind Kind, class Segments, class In, class... Parts>
  requires has_fixed_length<Segments>
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, Segments, In, Parts...>& job,
                                const tiling& tiles) {
  wait_for_earlier_kernels();
  if constexpr (types_of_fold<T, In>().has_row_kernel()) {
    if (tiles.lines.lanes > 0) return fold_rows(job, tiles);
  }
  fold_flagged(job, tiles);
}

}  // namespace lanefold::detail
