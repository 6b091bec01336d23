// A scan over runs of equal keys.
#pragma once

#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/algorithms/fold/segmented/tile.hpp>

namespace lanefold::detail {

template <class T, fold_kind Kind, class Keys, class Equal, class In, class... Parts>
  requires(Kind != fold_kind::reduce)
LANEFOLD_DEVICE void run_kernel(const segmented_job<T, Kind, key_runs<Keys, Equal>, In, Parts...>& job,
                                const tiling& tiles) {
  const warp_tile warp_items = tile_of_warp(tiles);
  const segmented_tile<T> tile(tiles, tiles.items_per_thread);
  wait_for_earlier_kernels();
  if (tiles.item_count == 0) return;

  prefetch_ahead(job.segments.keys, tiles, warp_items);
  if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(job.in, tiles, warp_items);
  stage_tile<false>(job.in, warp_items, tile.items());
  stage_tile(run_end_flags<Keys, Equal>(job.segments, tiles.item_count), warp_items, tile.ends());
  finish_staging();

  const common_start<carrier<T>> start{segment_start<T>(job.init, 0)};
  tile.template scan<Kind>(warp_items.count, start, combiner<T>(job.op));
  store_tile(tile.items(), warp_items, job.out);
}

}  // namespace lanefold::detail
