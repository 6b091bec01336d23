// The launches of a merge or a set operation. Its count is that of both inputs, its extent that of the left
// one, and its width that of the right.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>
#include <lanefold/algorithms/merge/path.hpp>
#include <lanefold/algorithms/merge/tagged_items.hpp>

namespace lanefold::detail {

inline void check_input_counts(int64 left, int64 right) {
  check_not_negative("the count of the first input", left);
  check_not_negative("the count of the second input", right);
  if (larger(left, right) > max_extent) refuse({"no input can have ", larger(left, right), " items"});
}

inline void check_path_sizes(const call_sizes& sizes) {
  check_input_counts(sizes.extent, sizes.width);
  if (sizes.count != sizes.extent + sizes.width) {
    refuse({"the count is ", sizes.count, ", but the two inputs have ", sizes.extent, " and ", sizes.width,
            " items"});
  }
}

// A cutting step gets enough blocks for the smallest block size.
inline uint32 path_blocks(const tiling& tiles) {
  constexpr uint32 fewest_warps = 2;
  return tiles.step == cutting_step ? divide_up(tiles.tile_count, fewest_warps * cuts_per_warp)
                                    : tiles.tile_count;
}

template <bool KeepsPairs>
schedule path_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  // Without items, a set operation still has its count to write.
  if (sizes.count == 0 && !KeepsPairs) return {};
  const path_tile tile{items.bytes, items.value_bytes, KeepsPairs};
  const int64 pieces = larger<int64>(divide_up<int64>(sizes.count, tile.cut_distance()), 1);

  schedule launch{};
  launch.threads = tile.threads();
  launch.steps = pieces > 1 ? 2 : 1;
  launch.blocks_of_step = path_blocks;
  launch.scratch_bytes = tagged_items<input_cut>::words_for(cut_records(pieces)) * sizeof(uint64);

  tiling& tiles = launch.tiles;
  tiles.step = pieces > 1 ? cutting_step : pieces_step;
  tiles.item_count = sizes.count;
  tiles.tile_count = checked_tile_count(pieces, sizes.count);
  tiles.items_per_thread = tile.items_per_thread();
  if (KeepsPairs) {
    tiles.fan_out_bits = device.fan_out_bits;
    tiles.tree_levels = tree_levels(pieces, device.fan_out_bits);
    launch.scratch_bytes += tree_bytes(pieces, sizeof(int64), device.fan_out_bits);
  }
  launch.shared_bytes = tile.level_words_at() + tiles.tree_levels * int{sizeof(int64)};
  if (items.value_bytes == 0) prefetch_for(launch, items.bytes, device);  // With values it costs time.
  tiles.prefetch_tiles *= 3;  // A block must first read the cuts of the piece that it prefetches.
  return launch;
}

template <bool KeepsPairs>
uint64 path_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return with_alignment_slack(path_schedule<KeepsPairs>(sizes, items, device).scratch_bytes);
}

constexpr scheduler path_scheduler(path_tile tile) {
  return {{tile.key_bytes, 1, tile.value_bytes},
          tile.keeps_pairs ? path_schedule<true> : path_schedule<false>,
          tile.keeps_pairs ? path_scratch_bound<true> : path_scratch_bound<false>,
          check_path_sizes};
}

}  // namespace lanefold::detail
