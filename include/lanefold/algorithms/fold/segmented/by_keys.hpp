// A scan or reduce over runs of equal keys.
#pragma once

#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/algorithms/fold/segmented/tile.hpp>
#include <lanefold/algorithms/framework/exact_output.hpp>

namespace lanefold::detail {

// Each of the `runs` that end in the warp tile gives its result, and the first key of the next run. The
// results go to `values`, which stands for those of `out`.
template <class T, class Keys, class Out, class Values>
LANEFOLD_DEVICE void write_runs(const segmented_tile<T, true>& tile, const warp_tile& warp_items,
                                index_range runs, const Keys& keys, const Out& out, const Values& values,
                                int64 item_count) {
  const bool has_last_item = warp_items.count > 0 && warp_items.first + warp_items.count == item_count;
  const auto count = static_cast<int>(runs.end - runs.first);
  const int value_room = out.values.room_for(runs.first, count);
  const int key_room = out.keys.room_for(runs.first + 1, has_last_item ? count - 1 : count);
  const int last_key = has_last_item ? warp_items.count - 1 : warp_items.count;

  // As many rows of keys are in flight as twelve registers hold.
  constexpr int rows = clamped<int>(48 / sizeof(value_of<Keys>), 1, 12);
  int written = 0;
  LANEFOLD_KEEP_ROLLED
  for (int first = lane_index(); written < count; first += rows * warp_lanes) {
    const auto next_keys = make_packet<value_of<Keys>, rows>([&](int row) {
      return access::load_item(keys, warp_items.first + smaller(first + row * warp_lanes + 1, last_key));
    });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int position = first + row * warp_lanes;
      const bool is_end = position < warp_items.count && tile.ends().get(position) != 0;
      const uint32 ends = ballot(is_end);
      const int run = written + count_earlier_lanes(ends);
      written += count_bits(ends);
      if (is_end && run < value_room)
        access::store_item(values, runs.first + run, tile.items().get(position));
      if (is_end && run < key_room) access::store_item(out.keys.items, runs.first + 1 + run, next_keys[row]);
    }
  }

  if (has_last_item && lane_index() == 0) access::store_item(exact_output(out.count), 0, runs.end);
  if (launch_thread_index() == 0 && out.keys.capacity > 0) {
    access::store_item(out.keys.items, 0, access::load_item(keys, 0));
  }
}

template <class T, fold_kind Kind, class Keys, class Equal, class In, class... Parts>
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, key_runs<Keys, Equal>, In, Parts...>& job,
                                const tiling& tiles) {
  const warp_tile warp_items = tile_of_warp(tiles);
  const segmented_tile<T, Kind == fold_kind::reduce> tile(tiles, tiles.items_per_thread);
  wait_for_earlier_kernels();
  if (tiles.item_count == 0) {
    if constexpr (Kind == fold_kind::reduce) {
      if (thread_index() == 0) access::store_item(job.out.count, 0, int64{0});
    }
    return;
  }

  prefetch_ahead(job.segments.keys, tiles, warp_items);
  if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(job.in, tiles, warp_items);
  stage_tile<false>(job.in, warp_items, tile.items());
  stage_tile(run_border_flags<run_border::last, Keys, Equal>(job.segments, tiles.item_count), warp_items,
             tile.ends());
  finish_staging();

  const common_start<carrier<T>> start{segment_start<T>(job.init, 0)};
  const index_range runs = tile.template fold<Kind>(warp_items.count, start, combiner<T>(job.op));

  if constexpr (Kind == fold_kind::reduce) {
    // Only run lengths go to an exact output.
    with_needed_check(job.out.values.items, tiles.item_count, [&](const auto& values) {
      write_runs(tile, warp_items, runs, job.segments.keys, job.out, values, tiles.item_count);
    });
  } else {
    store_tile(tile.items(), warp_items, job.out);
  }
}

}  // namespace lanefold::detail
