// Runs any kernel on fewer items than were scheduled. A block that gets no items returns at once.
#pragma once

#include <lanefold/algorithms/framework/counted/job.hpp>
#include <lanefold/collectives/look_back_tree.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

LANEFOLD_DEVICE bool is_past_items(const tiling& tiles, int64 count) {
  const int64 tile = tile_index(tiles);
  return tile > 0 && tile * block_threads() * tiles.items_per_thread >= count;
}

// Keeps only the tiles that `count` items reach. An empty input keeps one.
template <class Tiling>
LANEFOLD_DEVICE Tiling shortened(Tiling tiles, int64 count) {
  const int64 warp_tiles = larger<int64>(divide_up(count, int64{warp_lanes} * tiles.items_per_thread), 1);
  tiles.item_count = count;
  const auto reached = static_cast<uint32>(divide_up<int64>(warp_tiles, block_warps()));
  tiles.last_tile_warps = static_cast<int>(warp_tiles - int64{reached - 1} * block_warps());
  if (tiles.tree_levels > 0) tiles.tree_levels = tree_levels(reached, tiles.fan_out_bits);
  // Some steps of a sort have fewer blocks than tiles.
  tiles.tile_count = smaller(tiles.tile_count, reached);
  return tiles;
}

template <class Job, class Source, class Tiling>
LANEFOLD_DEVICE void run_kernel(const counted_job<Job, Source>& counted, const Tiling& tiles) {
  wait_for_earlier_kernels();
  const int64 count = count_within(access::load_item(counted.source, 0), tiles.item_count);
  if (is_past_items(tiles, count)) return;
  if constexpr (requires { run_empty_kernel(counted.job); }) {
    if (count == 0) return run_empty_kernel(counted.job);
  }
  run_kernel(counted.job, shortened(tiles, count));
}

}  // namespace lanefold::detail
