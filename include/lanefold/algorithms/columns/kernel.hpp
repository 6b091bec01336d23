// A scan or reduce down columns. A thread takes one chunk of one column, so a warp reads along rows.
//
// The first launches fold the chunks of one level after another into totals. The top level has the results
// of a reduce. A scan comes down again, and starts each chunk from the scanned totals above it.
#pragma once

#include <lanefold/algorithms/columns/job.hpp>
#include <lanefold/algorithms/fold_kernel.hpp>
#include <lanefold/algorithms/walk.hpp>

namespace lanefold::detail {

// `items` are the level's matrices, and `totals` those of the level above.
template <fold_kind Kind, class Items, class T, class Combine, class Finish>
LANEFOLD_DEVICE void do_chunk(const Items& items, const scratch_items<T>& totals, const column_level& level,
                              int64 width, bool goes_up, const partial<T>& start, const Combine& combine,
                              const Finish& finish) {
  const int64 total = launch_thread_index();
  const int64 column = total % width;
  const int64 chunk = total / width % level.chunks;
  const int64 matrix = total / width / level.chunks;
  const int64 first_row = chunk * level.chunk_rows;
  const walk_path path{(matrix * level.length + first_row) * width + column,
                       static_cast<int>(smaller<int64>(level.length - first_row, level.chunk_rows)), width};

  if (Kind == fold_kind::reduce || goes_up) {
    const T sum = walk<fold_kind::reduce>(items, path, goes_up ? partial<T>{} : start, combine).value;
    if (goes_up) {
      totals.set(total, sum);
    } else {
      finish(total, sum);
    }
  } else if constexpr (Kind != fold_kind::reduce) {
    walk<Kind>(items, path, chunk == 0 ? start : partial<T>{totals.get(total - width), true}, combine);
  }
}

template <class T, fold_kind Kind, class In, class Out, class... Parts>
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, column_segments, In, Out, Parts...>& job,
                                const tiling& tiles) {
  const bool goes_up = tiles.step < tiles.tree_levels;
  const int height = goes_up ? tiles.step : 2 * tiles.tree_levels - tiles.step;
  column_level level(job.segments.length, tiles.items_per_thread);
  LANEFOLD_KEEP_ROLLED
  for (int below = 0; below < height; ++below) level = level.above(tiles.radix_bits);

  wait_for_earlier_kernels();
  const int64 columns = tiles.item_count / job.segments.length;
  if (launch_thread_index() >= columns * level.chunks) return;

  const auto combine = combiner<T>(job.op);
  const partial<carrier<T>> start = segment_start<T>(job.init);
  const auto totals = scratch_items<carrier<T>>(tiles.records).from(level.rows_before * columns);
  const auto finish = [&](int64 column, const carrier<T>& sum) { store_result<T>(job.out, sum, column); };
  if (height == 0) {
    const operand_items<T, In, Out> items{job.in, job.out};
    do_chunk<Kind>(items, totals, level, job.segments.width, goes_up, start, combine, finish);
  } else {
    constexpr fold_kind upper_kind = Kind == fold_kind::reduce ? Kind : fold_kind::inclusive_scan;
    const auto items = totals.from(-level.length * columns);
    do_chunk<upper_kind>(items, totals, level, job.segments.width, goes_up, start, combine, finish);
  }
}

}  // namespace lanefold::detail
