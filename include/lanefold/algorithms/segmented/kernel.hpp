// A scan or reduce over adjacent segments, in one pass. Tiles hold equal numbers of items, whatever the
// segments' lengths: each warp parks its share, flags where segments end, and folds it as a scan would.
#pragma once

#include <lanefold/algorithms/counted/kernel.hpp>
#include <lanefold/algorithms/segmented/ends.hpp>
#include <lanefold/algorithms/segmented/tile.hpp>

namespace lanefold::detail {

// Empty segments belong to no tile, so all warps of the launch share them out.
template <class T, class Borders, class Out>
LANEFOLD_DEVICE void write_empty_segments(const Borders& borders, const Out& out, const carrier<T>& result,
                                          const tiling& tiles) {
  const int64 segments_per_warp = divide_up(borders.segment_count, launch_threads(tiles) / warp_lanes);
  const int64 first = launch_thread_index() / warp_lanes * segments_per_warp;
  const index_range mine{first, smaller(first + segments_per_warp, borders.segment_count)};
  for_each_segment(borders, mine, [&](int64 segment, index_range items) {
    if (items.first >= items.end) store_result<T>(out, result, segment);
  });
}

template <class T, fold_kind Kind, class Segments, class In, class Out, class Op, class Init>
  requires has_borders<Segments>
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, Segments, In, Out, Op, Init>& job,
                                const tiling& scheduled) {
  wait_for_earlier_kernels();
  const partial<carrier<T>> start = segment_start<T>(job.init);
  const auto borders = borders_of<in_kernel>(job.segments, scheduled.item_count);

  // Tiles cover only the items that lie in a segment.
  const int64 item_count = borders.items.end - borders.items.first;
  tiling tiles = shortened(scheduled, item_count);
  tiles.item_count = borders.items.end;
  const warp_share share = share_of_warp(tiles, borders.items.first);
  const segmented_tile<T, false> tile(tiles, share);

  // The offsets are read while the items are on their way.
  if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(job.in, tiles, share);
  park<false>(job.in, share, tile.items());
  if constexpr (Kind == fold_kind::reduce && decltype(borders)::allows_empty && has_empty_fold<T, Op, Init>) {
    write_empty_segments<T>(borders, job.out, start.value, scheduled);
  }
  if (item_count == 0 || is_past_items(scheduled, item_count)) return;
  const index_range ending = share.count > 0 ? segments_ending_in(borders, share) : index_range{};
  tile.clear_ends();
  for_each_end(borders, ending, share, [&](int64, int last) { tile.ends().set(last, 1); });
  finish_parking();

  tile.template fold<Kind>(start, combiner<T>(job.op));

  if constexpr (Kind == fold_kind::reduce) {
    for_each_end(borders, ending, share, [&](int64 segment, int last) {
      access::store_item(job.out, segment, tile.items().get(last));
    });
  } else {
    unpark(tile.items(), share, job.out);
  }
}

// Each run that ends in the share gives its result, and the first key of the next run.
template <class T, class Keys, class Out>
LANEFOLD_DEVICE void write_runs(const segmented_tile<T, true>& tile, const warp_share& share, int64 run,
                                const Keys& keys, const Out& out, int64 item_count) {
  constexpr int rows = rows_in_flight<Keys>(1);
  LANEFOLD_KEEP_ROLLED
  for (int first = 0; first < share.count; first += rows * warp_lanes) {
    const auto parked_at = [&](int row) { return first + row * warp_lanes + lane_index(); };
    const auto next_keys = make_packet<value_of<Keys>, rows>([&](int row) {
      return access::load_item(keys, smaller(share.first + parked_at(row) + 1, item_count - 1));
    });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int parked = parked_at(row);
      const bool is_end = parked < share.count && tile.ends().get(parked) != 0;
      const uint32 ends = ballot(is_end);
      const int64 mine = run + count_earlier_lanes(ends);
      run += count_bits(ends);
      if (!is_end) continue;
      if (mine < out.values.capacity) access::store_item(out.values.items, mine, tile.items().get(parked));
      if (share.first + parked + 1 == item_count) {
        access::store_item(out.count, 0, mine + 1);
      } else if (mine + 1 < out.keys.capacity) {
        access::store_item(out.keys.items, mine + 1, next_keys[row]);
      }
    }
  }
  if (launch_thread_index() == 0 && out.keys.capacity > 0) {
    access::store_item(out.keys.items, 0, access::load_item(keys, 0));
  }
}

template <class T, fold_kind Kind, class Keys, class Equal, class In, class... Parts>
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, key_runs<Keys, Equal>, In, Parts...>& job,
                                const tiling& tiles) {
  const warp_share share = share_of_warp(tiles);
  const segmented_tile<T, Kind == fold_kind::reduce> tile(tiles, share);
  wait_for_earlier_kernels();
  if (tiles.item_count == 0) {
    if constexpr (Kind == fold_kind::reduce) {
      if (thread_index() == 0) access::store_item(job.out.count, 0, int64{0});
    }
    return;
  }

  prefetch_ahead(job.segments.keys, tiles, share);
  if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(job.in, tiles, share);
  park<false>(job.in, share, tile.items());
  park(run_border_flags<run_border::last, Keys, Equal>(job.segments, tiles.item_count), share, tile.ends());
  finish_parking();

  const int64 runs_before = tile.template fold<Kind>(segment_start<T>(job.init), combiner<T>(job.op));

  if constexpr (Kind == fold_kind::reduce) {
    write_runs(tile, share, runs_before, job.segments.keys, job.out, tiles.item_count);
  } else {
    unpark(tile.items(), share, job.out);
  }
}

}  // namespace lanefold::detail
