// A scan along rows is a flat scan of each.
#pragma once

#include <lanefold/algorithms/fold/rows/row_tiles.hpp>
#include <lanefold/algorithms/fold/scan/kernel.hpp>

namespace lanefold::detail {

template <class Init>
LANEFOLD_DEVICE auto init_of_row(const Init& init, [[maybe_unused]] int64 row) {
  if constexpr (is_per_segment<Init>) {
    return init.source + row;
  } else {
    return init;
  }
}

template <class T, fold_kind Kind, class Segments, class In, class Out, class Op, class Init, class Total>
  requires(Kind != fold_kind::reduce)
LANEFOLD_DEVICE void fold_rows(const segmented_job<T, Kind, Segments, In, Out, Op, Init, Total>& job,
                               const tiling& tiles) {
  const fixed_borders borders = borders_of<in_kernel>(job.segments, tiles.item_count);
  const int64 row = block_index() / tiles.lines.tiles;
  const int64 first = borders.begin_of(row);
  const tiling of_row = tiles_of_row<T>(tiles, borders, row);
  if (tile_index(of_row) >= of_row.tile_count) return;

  // The tiles ahead mostly lie in later rows.
  if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(job.in, tiles, tile_of_warp(of_row).moved_by(first));
  using row_job = scan_job<T, Kind == fold_kind::exclusive_scan, In, Out, Op,
                           decltype(init_of_row(job.init, row)), Total>;
  const int64 number = given_number<Segments>(row, borders.segment_count);
  run_kernel(row_job{job.in + first, job.out + first, job.op, init_of_row(job.init, number), job.total + number}, of_row);
}

}  // namespace lanefold::detail
