// How a reduce is cut into tiles.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>

namespace lanefold::detail {

// A packet leaves only its total in shared memory, so a tile can be far larger than a scan's.
constexpr fold_shape reduce_shape(item_facts items, const tuning& device) {
  // Packets are loaded four at a time, and their number is odd.
  const int least_room = items.bytes <= 64 ? 3 : 1;
  const int room = clamped(device.reduce_bytes_per_thread / items.bytes, least_room, device.reduce_packets);
  const int max_packets = larger((room + 1) / 4 * 4 - 1, 1);
  const int min_packets = odd_at_most(device.min_bytes_per_thread / larger(items.bytes, 16));
  return {.accumulator_bytes = items.bytes,
          .packet_length = items.packet_length,
          .staged_per_packet = 1,
          .min_packets = smaller(min_packets, max_packets),
          .max_packets = max_packets};
}

inline schedule reduce_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_schedule(sizes.count, reduce_shape(items, device), device);
}

inline uint64 reduce_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, reduce_shape(items, device), device);
}

constexpr scheduler reduce_scheduler(int accumulator_bytes, int packet_length) {
  return {{accumulator_bytes, packet_length}, reduce_schedule, reduce_scratch_bound};
}

}  // namespace lanefold::detail
