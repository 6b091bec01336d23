// How a scan is cut into tiles. Only the types of the items and the accumulator matter, so the bracketing is
// the same whatever iterators carry the values.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>
#include <lanefold/algorithms/fold/scan/job.hpp>

namespace lanefold::detail {

constexpr fold_shape scan_shape(item_facts items, const tuning& device) {
  const int staged_bytes = items.value_bytes;
  fold_shape shape = staging_shape(staged_bytes, packet_length_of(staged_bytes), items.bytes, device);
  if (staged_bytes < items.bytes) {
    shape.result_bytes = widened_packet_bytes;
    shape.min_packets = 1;
    shape.max_packets = odd_at_most((device.scan_bytes_per_thread - widened_packet_bytes) / widest_access);
  }
  return shape;
}

inline schedule scan_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(sizes.count, scan_shape(items, device), device);
  prefetch_for(launch, items.value_bytes, device);
  return launch;
}

inline uint64 scan_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, scan_shape(items, device), device);
}

constexpr scheduler scan_scheduler(const fold_types& types) {
  const int staged_bytes = types.staged_bytes();
  return {{types.accumulator_bytes, packet_length_of(staged_bytes), staged_bytes},
          scan_schedule,
          scan_scratch_bound};
}

}  // namespace lanefold::detail
