// How a scan is cut into tiles. Only the accumulator's size matters, so the bracketing is the same
// whatever iterators carry the values.
#pragma once

#include <lanefold/algorithms/fold_schedule.hpp>
#include <lanefold/simt/packet_length.hpp>

namespace lanefold::detail {

constexpr fold_shape scan_shape(item_facts items, const tuning& device) {
  const int length = packet_length_of(items.bytes);
  const int packet_bytes = length * items.bytes;
  return {.accumulator_bytes = items.bytes,
          .packet_length = length,
          .parked_per_packet = length,
          .min_packets = odd_at_most(device.min_bytes_per_thread / packet_bytes),
          .max_packets = divide_up(device.scan_bytes_per_thread, packet_bytes) | 1};
}

inline schedule scan_schedule(int64 count, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(count, scan_shape(items, device), device);
  const int tile_bytes = launch.threads * launch.tiles.items_per_thread * items.bytes;
  launch.tiles.prefetch_tiles = device.prefetch_bytes / tile_bytes;
  return launch;
}

inline uint64 scan_scratch_bound(int64 count, item_facts items, const tuning& device) {
  return fold_scratch_bound(count, scan_shape(items, device), device);
}

}  // namespace lanefold::detail
