// The launches of a repeat or a batched copy.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>
#include <lanefold/algorithms/merge/expand/job.hpp>
#include <lanefold/algorithms/merge/tagged_items.hpp>

namespace lanefold::detail {

inline uint32 expansion_blocks(const tiling& tiles) {
  return tiles.step == tiles_step ? tiles.tile_count : static_cast<uint32>(tiles.chunks);
}

// A repeat HasSize, which is its count, and its extent is the number of its items. The item_facts hold the
// size of a count, and that of a unit as the value's.
template <bool HasSize>
schedule expansion_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int64 item_count = HasSize ? sizes.extent : sizes.count;
  if (item_count == 0) return {};
  const expansion_tile tile{items.bytes, items.value_bytes, !HasSize, device.threads};

  schedule launch = cut_into_tiles(item_count, tile.threads, counts_per_thread(items.bytes));
  tiling& tiles = launch.tiles;
  tiles.item_count = sizes.count;
  tiles.fan_out_bits = device.fan_out_bits;
  tiles.tree_levels = tree_levels(tiles.tile_count, device.fan_out_bits);
  prefetch_for(launch, items.bytes, device);
  launch.shared_bytes = tile.level_sums_at() + tiles.tree_levels * int{sizeof(int64)};

  // Without a size only the device knows how many chunks there are, so its blocks take them in turn.
  constexpr int64 most_blocks = 1 << 20;
  const int64 blocks =
      HasSize ? larger<int64>(sizes.count - 1, 0) / tile.chunk_units() : 8 * device.filling_tiles;
  tiles.chunks = static_cast<int>(smaller(blocks, most_blocks));
  launch.steps = blocks > 0 ? 2 : 1;
  launch.blocks_of_step = expansion_blocks;
  launch.scratch_bytes = tagged_items<int64>::words_for(border_records(tiles.tile_count)) * sizeof(uint64) +
                         tree_bytes(tiles.tile_count, sizeof(int64), device.fan_out_bits);
  return launch;
}

template <bool HasSize>
uint64 expansion_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return with_alignment_slack(expansion_schedule<HasSize>(sizes, items, device).scratch_bytes);
}

inline void check_repeat_sizes(const call_sizes& sizes) {
  check_not_negative("the number of items", sizes.extent);
  if (sizes.count >= largest_count) refuse({"no repeat can have ", sizes.count, " results"});
  if (sizes.extent == 0 && sizes.count > 0) refuse({"there are no items, but the size is ", sizes.count});
}

constexpr scheduler repeat_scheduler(int count_bytes, int item_bytes) {
  return {{count_bytes, 1, item_bytes},
          expansion_schedule<true>,
          expansion_scratch_bound<true>,
          check_repeat_sizes};
}

constexpr scheduler batched_copy_scheduler(int count_bytes) {
  return {{count_bytes, 1, widest_access}, expansion_schedule<false>, expansion_scratch_bound<false>};
}

}  // namespace lanefold::detail
