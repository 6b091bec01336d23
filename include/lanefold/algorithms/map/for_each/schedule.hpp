// How a for_each is cut into tiles: as a transform is.
#pragma once

#include <lanefold/algorithms/map/for_each/job.hpp>
#include <lanefold/algorithms/map/transform/schedule.hpp>

namespace lanefold::detail {

inline schedule for_each_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = transform_schedule(sizes, items, device);
  if (items.bytes > 0) prefetch_for(launch, items.bytes, device);
  return launch;
}

constexpr scheduler for_each_scheduler(packet_facts input) {
  return {{input.leaf_bytes, for_each_packet_length(input)}, for_each_schedule, transform_scratch_bound};
}

}  // namespace lanefold::detail
