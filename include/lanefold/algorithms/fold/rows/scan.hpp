// A scan along rows: by one warp for each, or else as a flat scan of each.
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

// Rows are whole packets, and all have one length.
template <int Length, class T, fold_kind Kind, class Segments, class In, class... Parts>
LANEFOLD_DEVICE void scan_row_as_warp(const segmented_job<T, Kind, Segments, In, Parts...>& job,
                                      const tiling& tiles) {
  constexpr int step = warp_lanes * Length;
  constexpr int steps_in_flight = rows_in_flight<In>(Length);
  const auto length = static_cast<int>(smaller(as_given(job.segments).length, tiles.item_count));
  // The shuffle shows the compiler that the lanes agree, so the row's addresses take none of their registers.
  const int64 row = int64{block_index()} * block_warps() + detail::shuffle(warp_index(), 0);
  const int64 first = row * length;
  if (first >= tiles.item_count) return;
  const int64 number = given_number<Segments>(row, tiles.item_count / length);
  const int my_offset = lane_index() * Length;

  partial<T> sum = segment_start<T>(job.init, number);
  LANEFOLD_KEEP_ROLLED
  for (int done = 0; done < length; done += steps_in_flight * step) {
    packet_rows<Length, steps_in_flight> offsets{first, {}, false};
    LANEFOLD_UNROLL
    for (int each = 0; each < steps_in_flight; ++each) {
      offsets.offsets[each] = smaller(done + each * step + my_offset, length - Length);
    }
    const auto items = access::load(job.in, offsets);
    LANEFOLD_UNROLL
    for (int each = 0; each < steps_in_flight; ++each) {
      const int count = smaller(length - done - each * step, step);
      if (count <= 0) break;
      const auto results =
          scan_packets<Kind == fold_kind::exclusive_scan, true>(items[each], count, sum, combiner<T>(job.op));
      if (my_offset < count) access::store(job.out, first + offsets.offsets[each], results);
    }
  }
  if (lane_index() == 0) store_result<T>(job.total, sum.value, number);
}

template <class T, fold_kind Kind, class Segments, class In, class Out, class Op, class Init, class Total>
  requires(Kind != fold_kind::reduce)
LANEFOLD_DEVICE void fold_rows(const segmented_job<T, Kind, Segments, In, Out, Op, Init, Total>& job,
                               const tiling& tiles) {
  if constexpr (constexpr int length = types_of_fold<T, In>().warp_row_packet_length(); length > 0) {
    if (tiles.lines.tiles == 0) return scan_row_as_warp<length>(job, tiles);
  }
  const fixed_borders borders = borders_of<in_kernel>(job.segments, tiles.item_count);
  const int64 row = block_index() / tiles.lines.tiles;
  const int64 first = borders.begin_of(row);
  const tiling of_row = tiles_of_row<T>(tiles, borders, row);
  if (tile_index(of_row) >= of_row.tile_count) return;

  // The tiles ahead mostly lie in later rows.
  if constexpr (gains_from_prefetch<T, In>)
    prefetch_ahead(job.in, tiles, tile_of_warp(of_row).moved_by(first));
  using row_job = scan_job<T, Kind == fold_kind::exclusive_scan, In, Out, Op,
                           decltype(init_of_row(job.init, row)), Total>;
  const int64 number = given_number<Segments>(row, borders.segment_count);
  run_kernel(
      row_job{job.in + first, job.out + first, job.op, init_of_row(job.init, number), job.total + number},
      of_row);
}

}  // namespace lanefold::detail
