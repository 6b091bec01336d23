// A scan or reduce over segments whose borders are known: by offsets, or by a fixed length.
#pragma once

#include <lanefold/algorithms/fold/segmented/offset_checks.hpp>
#include <lanefold/algorithms/fold/segmented/tile.hpp>
#include <lanefold/algorithms/framework/counted/kernel.hpp>

namespace lanefold::detail {

// Tiles cover only the items that lie in a segment.
LANEFOLD_DEVICE tiling tiles_over(const tiling& scheduled, index_range items) {
  tiling tiles = shortened(scheduled, items.end - items.first);
  tiles.item_count = items.end;
  return tiles;
}

// Every lane must call it.
template <class Tile, class Borders>
LANEFOLD_DEVICE void flag_ends(const Tile& tile, const Borders& borders, index_range ending,
                               const warp_tile& items) {
  tile.clear_ends();
  for_each_end<true>(borders, ending, items, [&](int64, int last) { tile.ends().set(last, 1); });
}

template <class T, fold_kind Kind, class Segments, class In, class Out, class Op, class Init, class Total>
LANEFOLD_DEVICE void scan_tile(const segmented_job<T, Kind, Segments, In, Out, Op, Init, Total>& job,
                               const tiling& scheduled) {
  const auto borders = borders_of<in_kernel>(job.segments, scheduled.item_count);
  [[maybe_unused]] const auto start = common_start_of<T>(job.init);
  const int64 item_count = borders.items.end - borders.items.first;
  if (item_count == 0 || is_past_items(scheduled, item_count)) return;

  const bool is_as_scheduled = item_count == scheduled.item_count && borders.segment_count <= item_count;
  const tiling tiles = is_as_scheduled ? scheduled : tiles_over(scheduled, borders.items);
  const warp_tile warp_items = tile_of_warp(tiles, borders.items.first);
  const segmented_tile<T> tile(tiles, tiles.items_per_thread);

  // The offsets are read while the items are on their way.
  if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(job.in, tiles, warp_items);
  stage_tile<false>(job.in, warp_items, tile.items());
  const index_range ending = chunk_segments(borders, warp_items, 1, warp_items.count).ending_in(0);
  flag_ends(tile, borders, ending, warp_items);
  finish_staging();

  if constexpr (is_per_segment<Init> || has_total<Total>) {
    const own_starts<T, plain<decltype(job)>, plain<decltype(borders)>> starts{job, borders, warp_items.first,
                                                                               ending};
    tile.template scan<Kind>(warp_items.count, starts, combiner<T>(job.op));
  } else {
    tile.template scan<Kind>(warp_items.count, start, combiner<T>(job.op));
  }
  store_tile(tile.items(), warp_items, job.out);
}

template <class T, fold_kind Kind, class Segments, class... Parts>
  requires(Kind != fold_kind::reduce)
LANEFOLD_DEVICE void fold_flagged(const segmented_job<T, Kind, Segments, Parts...>& job,
                                  const tiling& scheduled) {
  scan_tile(job, scheduled);
  // This comes last, when no other tile is waiting for this one.
  if constexpr (has_offsets<Segments>) {
    check_offsets(borders_of<in_kernel>(as_given(job.segments), scheduled.item_count), scheduled, 0, 1,
                  [&](int64 segment) { write_empty_segment<in_kernel>(job, segment, segment); });
  }
}

// Only one result of a warp depends on other warps: that of the segment in which its warp tile begins. So a
// warp goes through several chunks by itself, and holds that result back until the end.
template <class T, class Segments, class In, class Out, class Op, class Init>
LANEFOLD_DEVICE void fold_flagged(const segmented_job<T, fold_kind::reduce, Segments, In, Out, Op, Init>& job,
                                  const tiling& scheduled) {
  const auto combine = combiner<T>(job.op);
  const auto starts = common_start_of<T>(job.init);
  const partial<carrier<T>>& start = starts.start;
  const auto finish = [&](int64 segment, carrier<T> result) {
    if constexpr (is_per_segment<Init>) result = combine(segment_start<T>(job.init, segment).value, result);
    store_result<T>(job.out, result, segment);
  };
  const auto borders = borders_of<in_kernel>(job.segments, scheduled.item_count);
  const tiling tiles = tiles_over(scheduled, borders.items);
  const warp_tile warp_items = tile_of_warp(tiles, borders.items.first);
  const segmented_tile<T> tile(tiles, tiles.items_per_thread / tiles.chunks);
  const auto items_of = [&](int chunk) {
    const int first = chunk * tile.capacity();
    return warp_tile{warp_items.first + first, clamped(warp_items.count - first, 0, tile.capacity()),
                     warp_items.has_margin};
  };

  stage_tile<false>(job.in, items_of(0), tile.items());
  const chunk_segments segments(borders, warp_items, tiles.chunks, tile.capacity());
  const int64 first_segment = segments.holding_first_item_of(0);
  partial<carrier<T>> held_back;
  // Only the first warp begins from init. For any other, the end before its first segment passes init on.
  segment_summary<carrier<T>, false> so_far({start.value, start.exists && launch_thread_index() < warp_lanes},
                                            0);

  LANEFOLD_KEEP_ROLLED
  for (int chunk = 0; chunk < tiles.chunks; ++chunk) {
    const warp_tile items = items_of(chunk);
    if (chunk > 0) stage_tile<false>(job.in, items, tile.items());
    if constexpr (decltype(borders)::allows_empty) {
      check_offsets(borders, scheduled, chunk, tiles.chunks,
                    [&](int64 segment) { write_empty_segment<in_kernel>(job, segment, segment); });
    }
    if (items.count == 0) continue;

    const index_range ending = segments.ending_in(chunk);
    // Long segments of a fixed length have a kernel of their own.
    if (has_offsets<Segments> && ending.first == ending.end) {
      finish_staging();
      so_far = tile.extend(so_far, items.count, combine);
      continue;
    }
    flag_ends(tile, borders, ending, items);
    finish_staging();
    so_far = tile.reduce_after(so_far, items.count, starts, combine);
    for_each_end<false>(borders, ending, items, [&](int64 segment, int last) {
      const auto result = detail::bit_cast<carrier<T>>(tile.items().get(last));
      if (segment == first_segment) {
        held_back = {result, true};
      } else {
        finish(segment, result);
      }
    });
    sync_warp();
  }

  // The held-back result lacks only what earlier warps left open.
  if (borders.items.first == borders.items.end || block_index() >= tiles.tile_count) return;
  const auto before =
      tile.template exchange<fold_kind::reduce>(so_far, lane_index() == 0 && warp_items.count > 0, combine);
  const partial<carrier<T>> open{detail::shuffle(before.open().value, 0),
                                 detail::shuffle(before.open().exists, 0)};
  if (held_back.exists) finish(first_segment, combine.append(open, held_back.value).value);
}

template <class T, fold_kind Kind, class Segments, class... Parts>
  requires has_offsets<Segments>
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, Segments, Parts...>& job, const tiling& tiles) {
  wait_for_earlier_kernels();
  fold_flagged(job, tiles);
}

}  // namespace lanefold::detail
