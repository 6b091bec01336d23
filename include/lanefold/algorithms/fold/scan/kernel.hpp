// A single-pass scan with decoupled look-back. Each block stages a tile in shared memory, folds it, learns
// from the look-back tree what came before, and scans the tile where it is staged.
#pragma once

#include <lanefold/algorithms/fold/scan/widening.hpp>

namespace lanefold::detail {

template <class T, bool Exclusive, class In, class... Parts>
LANEFOLD_DEVICE void run_kernel(const scan_job<T, Exclusive, In, Parts...>& job, const tiling& tiles) {
  using carried = carrier<T>;
  constexpr bool stays_narrow = types_of_fold<T, In>().stays_narrow();
  using staged = conditional<stays_narrow, value_of<In>, T>;
  constexpr int length = packet_length_of(sizeof(staged));
  const auto combine = combiner<T>(job.op);
  const auto storage =
      storage_of_warp<T, staged>(tiles.items_per_thread, stays_narrow ? widened_packet_bytes : 0);
  const warp_tile warp_items = tile_of_warp(tiles);
  const thread_items my_items = items_of_thread(tiles.items_per_thread, warp_items.count);

  wait_for_earlier_kernels();
  if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(job.in, tiles, warp_items);
  stage_tile(job.in, warp_items, storage.items);

  // Each thread folds its items, and the block folds those into the tile's total.
  const partial<carried> init = init_of_thread<T>(job.init, tiles);
  const partial<carried> thread_total = thread_fold<length>(storage.carried, my_items, init, combine);
  if (tiles.item_count == 0) {
    if (thread_index() == 0) write_empty_total<in_kernel>(job);
    return;
  }
  const block_prefix<carried> in_tile =
      block_scan(thread_total, warps_with_items(tiles), storage.warp_totals, combine);

  // The look-back trades the tile's total for that of all earlier tiles.
  const look_back<carried> tree(tiles, storage.level_totals);
  const partial<carried> earlier_tiles = tree.exchange(in_tile.total, tiles.tree_levels, combine);

  // The items are scanned, now from their true prefix.
  partial<carried> sum = init.exists ? init : combine.join(earlier_tiles, in_tile.before);
  if constexpr (stays_narrow) {
    sum = {detail::shuffle(sum.value, 0), detail::shuffle(sum.exists, 0)};
    sum = scan_widening<Exclusive>(storage.items, storage.results, warp_items, job.out, sum, combine);
  } else {
    sum = thread_scan<Exclusive, length>(storage.carried, my_items, sum, combine);
    store_tile(storage.items, warp_items, job.out);
  }

  const bool has_last_item =
      my_items.count > 0 && warp_items.first + my_items.first + my_items.count == tiles.item_count;
  if (has_last_item) store_result<T>(job.total, sum.value);
}

}  // namespace lanefold::detail
