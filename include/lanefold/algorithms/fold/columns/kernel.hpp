// A scan or reduce down columns, which are cut into chunks.
//
// The first launches fold the chunks of one level after another into totals. The top level has the results of
// a reduce. A scan is reduce-then-scan: it comes down again, and starts each chunk from the scanned totals
// above it.
#pragma once

#include <lanefold/algorithms/fold/columns/chunk.hpp>
#include <lanefold/algorithms/fold/fold_kernel.hpp>

namespace lanefold::detail {

// `items` are the level's matrices, and `totals` those of the level above.
template <fold_kind Kind, class Chunk, class Items, class T, class Combine, class Finish>
LANEFOLD_DEVICE void do_chunk(const Chunk& chunk, const Items& items, const scratch_items<T>& totals,
                              bool goes_up, const partial<T>& start, const Combine& combine,
                              const Finish& finish) {
  if (Kind == fold_kind::reduce || goes_up) {
    const partial<T> first{start.value, start.exists && !goes_up};
    const T sum = chunk.template carry<fold_kind::reduce>(items, first, combine).value;
    if (!chunk.has_sum()) return;
    if (goes_up) {
      totals.set(chunk.total(), sum);
    } else {
      finish(chunk.total(), sum);
    }
  } else if constexpr (Kind != fold_kind::reduce) {
    const partial<T> before =
        chunk.begins_column() ? start : partial<T>{totals.get(chunk.total_before()), true};
    chunk.template carry<Kind>(items, before, combine);
  }
}

template <class T, fold_kind Kind, class In, class Out, class... Parts>
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, column_segments, In, Out, Parts...>& job,
                                const tiling& tiles) {
  const bool goes_up = tiles.step < tiles.tree_levels;
  const int height = goes_up ? tiles.step : 2 * tiles.tree_levels - tiles.step;
  column_level level(job.segments.length, tiles.items_per_thread);
  LANEFOLD_KEEP_ROLLED
  for (int below = 0; below < height; ++below) level = level.above(tiles.fan_out_bits);

  wait_for_earlier_kernels();
  const int64 columns = tiles.item_count / job.segments.length;
  const auto combine = combiner<T>(job.op);
  const partial<carrier<T>> start = segment_start<T>(job.init);
  const auto totals = scratch_items<carrier<T>>(tiles.records).from(level.rows_before * columns);
  const auto finish = [&](int64 column, const carrier<T>& sum) { store_result<T>(job.out, sum, column); };
  if (height == 0) {
    const column_chunk<may_be_narrow(sizeof(T))> chunk(level, job.segments.width);
    if (chunk.total() >= columns * level.chunks) return;
    do_chunk<Kind>(chunk, operand_items<T, In, Out>{job.in, job.out}, totals, goes_up, start, combine,
                   finish);
  } else {
    constexpr fold_kind upper_kind = Kind == fold_kind::reduce ? Kind : fold_kind::inclusive_scan;
    const column_chunk<false> chunk(level, job.segments.width);
    if (chunk.total() >= columns * level.chunks) return;
    do_chunk<upper_kind>(chunk, totals.from(-level.length * columns), totals, goes_up, start, combine,
                         finish);
  }
}

}  // namespace lanefold::detail
