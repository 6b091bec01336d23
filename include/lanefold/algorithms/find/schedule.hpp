// How a search for a first hit is cut into tiles, and its blocks into bands.
#pragma once

#include <lanefold/algorithms/find/job.hpp>
#include <lanefold/algorithms/fold/fold_schedule.hpp>

namespace lanefold::detail {

// `tiles.chunks` is the number of blocks in a band, which take that many neighbouring tiles in each round.
inline schedule find_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int packet_bytes = items.packet_length * larger(items.bytes, 1);
  const int packets = clamped(device.reduce_bytes_per_thread / packet_bytes, 1, 8);
  // An empty input still gets a tile, which writes the answer.
  schedule launch =
      cut_into_tiles(larger<int64>(sizes.count, 1), device.threads, packets * items.packet_length);
  tiling& tiles = launch.tiles;
  tiles.item_count = sizes.count;
  tiles.chunks = 2 * device.filling_tiles;

  const int64 all_tiles = tiles.tile_count;
  tiles.tile_count = 0;
  for (int band = 0; rounds_before_band(band) * tiles.chunks < all_tiles; ++band) {
    const int64 later_tiles = all_tiles - rounds_before_band(band) * tiles.chunks;
    tiles.tile_count += static_cast<uint32>(smaller<int64>(later_tiles, tiles.chunks));
  }
  tiles.fan_out_bits = device.fan_out_bits;
  launch.shared_bytes = sizeof(find_memory);
  // The notice of a hit lies before the look-back tree.
  launch.scratch_bytes = record_words(sizeof(uint32)) * sizeof(uint64) +
                         tree_bytes(tiles.tile_count, sizeof(int64), device.fan_out_bits);
  return launch;
}

inline uint64 find_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return with_alignment_slack(find_schedule(sizes, items, device).scratch_bytes);
}

constexpr scheduler find_scheduler(packet_facts input) {
  return {{input.leaf_bytes, input.length}, find_schedule, find_scratch_bound};
}

}  // namespace lanefold::detail
