// How a search for a first hit is cut into tiles, and its blocks into bands.
#pragma once

#include <lanefold/algorithms/find/job.hpp>
#include <lanefold/algorithms/fold/fold_schedule.hpp>

namespace lanefold::detail {

// It has a block for each tile. An empty input still gets one, which writes the answer.
inline schedule cut_for_find(int64 count, item_facts items, const tuning& device) {
  const int packet_bytes = items.packet_length * larger(items.bytes, 1);
  const int packets = clamped(device.reduce_bytes_per_thread / packet_bytes, 1, 8);
  return cut_into_tiles(larger<int64>(count, 1), device.threads, packets * items.packet_length);
}

constexpr int blocks_of_find_band(const tuning& device) { return 2 * device.filling_tiles; }

// The notice of a hit lies before the look-back tree.
constexpr uint64 find_scratch_bytes(int64 blocks, const tuning& device) {
  return record_words(sizeof(uint32)) * sizeof(uint64) +
         tree_bytes(blocks, sizeof(int64), device.fan_out_bits);
}

inline schedule find_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = cut_for_find(sizes.count, items, device);
  tiling& tiles = launch.tiles;
  const int64 all_tiles = tiles.tile_count;
  const int64 blocks = blocks_of_find_band(device);
  const int64 rounds = divide_up(all_tiles, find_bands::most * blocks);
  const int64 whole_bands = all_tiles / (rounds * blocks);
  tiles.tile_count =
      static_cast<uint32>(whole_bands * blocks + smaller(all_tiles % (rounds * blocks), blocks));
  tiles.item_count = sizes.count;
  tiles.fan_out_bits = device.fan_out_bits;
  find_bands{static_cast<int>(blocks), static_cast<int>(rounds)}.store_in(tiles);
  launch.shared_bytes = sizeof(find_memory);
  launch.scratch_bytes = find_scratch_bytes(tiles.tile_count, device);
  return launch;
}

inline uint64 find_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int64 all_tiles = cut_for_find(sizes.count, items, device).tiles.tile_count;
  const int64 most_blocks = int64{find_bands::most} * blocks_of_find_band(device);
  return with_alignment_slack(find_scratch_bytes(smaller(all_tiles, most_blocks), device));
}

constexpr scheduler find_scheduler(packet_facts input) {
  return {{input.leaf_bytes, input.length}, find_schedule, find_scratch_bound};
}

}  // namespace lanefold::detail
