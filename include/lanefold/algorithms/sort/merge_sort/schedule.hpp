// The launches of a merge sort.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/job.hpp>
#include <lanefold/algorithms/sort/sort_schedule.hpp>
#include <lanefold/collectives/look_back_tree.hpp>

namespace lanefold::detail {

// How many blocks a step has. A split step gets enough for the smallest block size.
template <bool IsSegmented>
uint32 merge_blocks(const tiling& tiles) {
  constexpr uint32 fewest_warps = 2;
  constexpr int phases = merge_phases(IsSegmented);
  if (tiles.step == 0 || tiles.step > phases * tiles.tree_levels) return tiles.tile_count;
  if ((tiles.step - 1) % phases == split_phase)
    return divide_up(tiles.tile_count, fewest_warps * pieces_per_warp);
  return divide_up<uint32>(tiles.tile_count, tiles.chunks);
}

template <bool IsSegmented>
schedule merge_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  const merge_tile tile{items.bytes, items.value_bytes, IsSegmented};
  schedule launch = cut_into_tiles(sizes.count, tile.threads(), tile.items_per_thread());
  launch.shared_bytes = tile.shared_bytes();
  launch.tiles.fan_out_bits = 1;
  const int rounds = launch.tiles.tree_levels =
      tree_levels(launch.tiles.tile_count, launch.tiles.fan_out_bits);
  if (rounds == 0) return launch;

  // With segments most pieces are empty, so where there are many a block goes through several.
  const int64 pieces_per_block = launch.tiles.tile_count / (4 * device.filling_tiles);
  launch.tiles.chunks = IsSegmented ? static_cast<int>(clamped<int64>(pieces_per_block, 1, warp_lanes)) : 1;
  prefetch_for(launch, items.bytes, device);

  const bool copies_out = IsSegmented && items.buffer_bytes > items.bytes + items.value_bytes;
  launch.steps = 1 + rounds * merge_phases(IsSegmented) + (copies_out ? 1 : 0);
  launch.blocks_of_step = merge_blocks<IsSegmented>;
  launch.scratch_bytes =
      sort_scratch_bytes(merge_bookkeeping_bytes(launch.tiles.tile_count), sizes.count, items);
  launch.has_plain_scratch = true;
  return launch;
}

template <sort_segments Segments>
constexpr scheduler merge_scheduler(item_facts items) {
  return sort_scheduler<Segments, merge_schedule<Segments != sort_segments::none>>(items);
}

}  // namespace lanefold::detail
