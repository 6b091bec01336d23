// How a transform is cut into tiles.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/algorithms/framework/tuning.hpp>
#include <lanefold/algorithms/map/transform/job.hpp>

namespace lanefold::detail {

// Many short-lived threads keep memory busier than fewer threads that loop.
inline schedule transform_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int packet_bytes = larger(items.packet_length * items.bytes, 1);
  const int packets = clamped(device.transform_bytes_per_thread / packet_bytes, 1, 4);
  return cut_into_tiles(sizes.count, device.threads, packets * items.packet_length);
}

inline schedule layout_transform_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int packet_bytes = items.packet_length * items.bytes;
  tuning longer = device;
  longer.transform_bytes_per_thread =
      larger(device.transform_bytes_per_thread, layout_packets_in_flight(packet_bytes) * packet_bytes);
  return transform_schedule(sizes, items, longer);
}

inline uint64 transform_scratch_bound(const call_sizes&, item_facts, const tuning&) { return 0; }

constexpr scheduler transform_scheduler(int input_bytes, int packet_length, bool reads_layouts = false) {
  const auto plan = reads_layouts ? layout_transform_schedule : transform_schedule;
  return {{input_bytes, packet_length}, plan, transform_scratch_bound};
}

}  // namespace lanefold::detail
