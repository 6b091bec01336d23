// The schedule of a kernel whose threads each fold consecutive staged accumulators, and whose tiles meet in
// the look-back tree.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/collectives/look_back_tree.hpp>
#include <lanefold/collectives/tile_memory.hpp>

namespace lanefold::detail {

// A thread takes an odd number of packets, between the two limits.
struct fold_shape {
  int accumulator_bytes;
  int packet_length;
  int staged_per_packet;  // The accumulators that a packet leaves in shared memory.
  int min_packets;
  int max_packets;
  int total_bytes = accumulator_bytes;  // The size of the total that a tile passes on.
  int result_bytes = 0;                 // As in tile_memory.

  [[nodiscard]] constexpr int staged_packet_bytes() const { return staged_per_packet * accumulator_bytes; }
};

constexpr int odd_at_most(int limit) { return larger(limit - 1, 0) | 1; }

// The shape of a kernel that stages every item. `staged_bytes` includes all that is staged with an item.
constexpr fold_shape staging_shape(int staged_bytes, int packet_length, int total_bytes,
                                   const tuning& device) {
  const int packet_bytes = packet_length * staged_bytes;
  return {.accumulator_bytes = staged_bytes,
          .packet_length = packet_length,
          .staged_per_packet = packet_length,
          .min_packets = odd_at_most(device.min_bytes_per_thread / packet_bytes),
          .max_packets = divide_up(device.scan_bytes_per_thread, packet_bytes) | 1,
          .total_bytes = total_bytes};
}

constexpr int fold_threads(const fold_shape& shape, const tuning& device) {
  const int thread_bytes = shape.max_packets * shape.staged_packet_bytes();
  int threads = device.threads;
  while (threads > warp_lanes && threads * thread_bytes > device.max_tile_bytes) threads /= 2;
  return threads;
}

constexpr uint64 tree_bytes(int64 tile_count, int total_bytes, int fan_out_bits) {
  const int levels = tree_levels(tile_count, fan_out_bits);
  const uint64 records = records_below(levels, static_cast<uint32>(tile_count), fan_out_bits);
  return records * record_words(total_bytes) * sizeof(uint64);
}

constexpr int shared_bytes_of(const schedule& launch, const fold_shape& shape) {
  const int staged = launch.tiles.items_per_thread / shape.packet_length * shape.staged_per_packet;
  const tile_memory layout{shape.accumulator_bytes, staged, launch.threads / warp_lanes, shape.total_bytes,
                           shape.result_bytes};
  return layout.size(launch.tiles.tree_levels);
}

inline schedule fold_schedule(int64 count, const fold_shape& shape, const tuning& device) {
  const int threads = fold_threads(shape, device);
  const int64 rows = divide_up(count, int64{threads} * shape.packet_length);
  const int64 wanted =
      larger(divide_up<int64>(rows, device.filling_tiles), smaller<int64>(rows, shape.min_packets));
  const int packets = static_cast<int>(smaller<int64>(wanted | 1, shape.max_packets));

  // An empty input still gets a tile, which passes init on.
  schedule launch = cut_into_tiles(larger<int64>(count, 1), threads, packets * shape.packet_length);
  tiling& tiles = launch.tiles;
  tiles.item_count = count;
  tiles.fan_out_bits = device.fan_out_bits;
  tiles.tree_levels = tree_levels(tiles.tile_count, device.fan_out_bits);
  launch.shared_bytes = shared_bytes_of(launch, shape);
  launch.scratch_bytes = tree_bytes(tiles.tile_count, shape.total_bytes, device.fan_out_bits);
  return launch;
}

// The bound covers `count` and every smaller count, whose smaller tiles may be more numerous.
inline uint64 fold_scratch_bound(int64 count, const fold_shape& shape, const tuning& device) {
  const int64 rows = divide_up(count, int64{fold_threads(shape, device)} * shape.packet_length);
  const int64 small_tiles = smaller<int64>(divide_up<int64>(rows, shape.min_packets), device.filling_tiles);
  const int64 tile_count = larger<int64>(fold_schedule(count, shape, device).tiles.tile_count, small_tiles);
  return with_alignment_slack(tree_bytes(tile_count, shape.total_bytes, device.fan_out_bits));
}

}  // namespace lanefold::detail
