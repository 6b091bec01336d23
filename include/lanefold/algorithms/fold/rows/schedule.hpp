// The launch over segments of a fixed length. Long ones are rows that get tiles or lanes of their own, and
// need no flags. Short ones share tiles, as segments by offsets do.
#pragma once

#include <lanefold/algorithms/fold/scan/schedule.hpp>
#include <lanefold/algorithms/fold/segmented/schedule.hpp>

namespace lanefold::detail {

constexpr int64 row_length(const call_sizes& sizes) { return smaller(sizes.extent, sizes.count); }

// Cuts every row evenly into the fewest tiles, and gives those the fewest threads.
inline schedule cut_rows_into_tiles(const call_sizes& sizes, int threads, int packet_length, int most_packets,
                                    bool needs_odd_packets, item_facts items, const tuning& device) {
  const int64 length = row_length(sizes);
  const int64 row_packets = divide_up<int64>(length, packet_length);
  const int64 tile_packets = divide_up(row_packets, divide_up(row_packets, int64{threads} * most_packets));
  while (threads > warp_lanes && int64{threads} / 2 * most_packets >= tile_packets) threads /= 2;
  const int packets = static_cast<int>(divide_up<int64>(tile_packets, threads)) | (needs_odd_packets ? 1 : 0);

  schedule launch = cut_into_tiles(length, threads, packets * packet_length);
  tiling& tiles = launch.tiles;
  const int64 rows = divide_up(sizes.count, length);
  tiles.lines = {tiles.tile_count, warp_lanes};
  tiles.item_count = sizes.count;
  tiles.tile_count = checked_tile_count(rows * tiles.lines.tiles, sizes.count);
  tiles.fan_out_bits = device.fan_out_bits;
  tiles.tree_levels = tree_levels(tiles.lines.tiles, device.fan_out_bits);
  launch.scratch_bytes = rows * tree_bytes(tiles.lines.tiles, items.bytes, device.fan_out_bits);
  return launch;
}

// A warp goes along its row in steps of a packet for each lane. Long rows must be many, so that the last to
// finish do not leave the device idle, and none so long that its sum would drift.
constexpr bool suits_one_warp(const call_sizes& sizes, int packet_length, const tuning& device) {
  const int64 length = row_length(sizes);
  if (packet_length == 0 || length % packet_length != 0 || sizes.count % length != 0) return false;
  const bool are_many = sizes.count / length >= int64{warp_lanes} * device.filling_tiles;
  return length <= int64{warp_lanes} * packet_length * (are_many ? 128 : 4);
}

inline schedule row_scan_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int64 length = row_length(sizes);
  if (length < divide_up(device.least_row_bytes, items.bytes))
    return segmented_schedule(sizes, items, device);
  if (suits_one_warp(sizes, items.packet_length, device)) {
    schedule launch = cut_into_tiles(sizes.count / length * warp_lanes, device.threads, 1);
    launch.tiles.item_count = sizes.count;
    launch.tiles.lines = {0, warp_lanes};
    return launch;
  }
  // Narrow items gain only where their results go out in aligned packets.
  const bool is_misaligned = length < sizes.count && length * items.bytes % widened_packet_bytes != 0;
  if (items.value_bytes < items.bytes && is_misaligned) return segmented_schedule(sizes, items, device);

  const fold_shape shape = scan_shape(items, device);
  const schedule flat = fold_schedule(sizes.count, shape, device);
  const int packets = larger(flat.tiles.items_per_thread / shape.packet_length, shape.min_packets);
  schedule launch =
      cut_rows_into_tiles(sizes, flat.threads, shape.packet_length, packets, true, items, device);
  launch.shared_bytes = shared_bytes_of(launch, shape);
  prefetch_for(launch, items.value_bytes, device);
  return launch;
}

// A reduce stages nothing but the totals of its warps.
constexpr fold_shape row_reduce_shape(item_facts items, const tuning& device) {
  return {.accumulator_bytes = items.bytes,
          .packet_length = items.packet_length,
          .staged_per_packet = 0,
          .min_packets = 1,
          .max_packets = device.row_packets};
}

inline schedule row_reduce_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int64 length = row_length(sizes);
  if (length < int64{device.least_row_packets} * items.packet_length)
    return chunked_schedule(sizes, items, device);
  const fold_shape shape = row_reduce_shape(items, device);
  const int most_packets =
      fold_schedule(sizes.count, shape, device).tiles.items_per_thread / items.packet_length;
  const int64 row_packets = divide_up<int64>(length, items.packet_length);
  if (row_packets > int64{warp_lanes} * most_packets) {
    schedule launch =
        cut_rows_into_tiles(sizes, device.threads, items.packet_length, most_packets, false, items, device);
    launch.shared_bytes = shared_bytes_of(launch, shape);
    return launch;
  }

  // Few lanes to a row exchange little, but fewer than four would not be coalesced.
  int lanes = 1;
  while (lanes < row_packets && (lanes < 4 || int64{lanes} * most_packets < row_packets)) lanes *= 2;
  schedule launch = cut_into_tiles(divide_up(sizes.count, length) * lanes, device.threads, 1);
  launch.tiles.item_count = sizes.count;
  launch.tiles.items_per_thread =
      static_cast<int>(divide_up<int64>(row_packets, lanes)) * items.packet_length;
  launch.tiles.lines = {0, lanes};
  return launch;
}

// Rows of several tiles fill more than half of each, and a last row that is short can double the tiles again.
// With the trees' upper levels, that is less than six times the records of one long row.
template <bool Reduces>
uint64 row_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  const fold_shape shape = Reduces ? row_reduce_shape(items, device) : scan_shape(items, device);
  return larger(6 * fold_scratch_bound(sizes.count, shape, device),
                segmented_scratch_bound(sizes, items, device));
}

constexpr scheduler fixed_scheduler(const fold_types& types, bool reduces) {
  const item_facts items{types.accumulator_bytes,
                         reduces ? types.row_packet_length() : types.warp_row_packet_length(),
                         types.staged_bytes()};
  if (!types.has_row_kernel()) {
    return {items, reduces ? chunked_schedule : segmented_schedule, segmented_scratch_bound,
            check_segment_length};
  }
  return {items, reduces ? row_reduce_schedule : row_scan_schedule,
          reduces ? row_scratch_bound<true> : row_scratch_bound<false>, check_segment_length};
}

}  // namespace lanefold::detail
