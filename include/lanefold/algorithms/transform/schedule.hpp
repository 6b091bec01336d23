// How a transform is cut into tiles.
#pragma once

#include <lanefold/algorithms/schedule.hpp>
#include <lanefold/algorithms/tuning.hpp>

namespace lanefold::detail {

// Many short-lived threads keep memory busier than fewer threads that loop.
inline schedule transform_schedule(int64 count, item_facts items, const tuning& device) {
  const int packet_bytes = larger(items.packet_length * items.bytes, 1);
  const int packets = clamped(device.transform_bytes_per_thread / packet_bytes, 1, 4);
  return cut_into_tiles(count, device.threads, packets * items.packet_length);
}

inline uint64 transform_scratch_bound(int64, item_facts, const tuning&) { return 0; }

}  // namespace lanefold::detail
