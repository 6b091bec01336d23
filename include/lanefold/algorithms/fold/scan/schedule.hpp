// How a scan is cut into tiles. Only the accumulator's size matters, so the bracketing is the same
// whatever iterators carry the values.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>
#include <lanefold/simt/packet_length.hpp>

namespace lanefold::detail {

constexpr fold_shape scan_shape(item_facts items, const tuning& device) {
  return staging_shape(items.bytes, packet_length_of(items.bytes), items.bytes, device);
}

inline schedule scan_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(sizes.count, scan_shape(items, device), device);
  prefetch_for(launch, items.bytes, device);
  return launch;
}

inline uint64 scan_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, scan_shape(items, device), device);
}

constexpr scheduler scan_scheduler(int accumulator_bytes) {
  return {{accumulator_bytes, packet_length_of(accumulator_bytes)}, scan_schedule, scan_scratch_bound};
}

}  // namespace lanefold::detail
