// How a select or partition is cut into tiles. Any one part may get all of a tile's items, so each has room
// for them.
#pragma once

#include <lanefold/algorithms/fold_schedule.hpp>
#include <lanefold/algorithms/select/job.hpp>

namespace lanefold::detail {

template <int Parts>
constexpr fold_shape select_shape(item_facts items, const tuning& device) {
  return parking_shape(Parts * items.bytes, items.packet_length, sizeof(part_sizes<Parts>), device);
}

template <int Parts>
schedule select_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(sizes.count, select_shape<Parts>(items, device), device);
  prefetch_for(launch, items.bytes, device);
  return launch;
}

template <int Parts>
uint64 select_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, select_shape<Parts>(items, device), device);
}

template <int Parts>
constexpr scheduler select_scheduler(int item_bytes, int input_length) {
  return {{item_bytes, select_packet_length(item_bytes, input_length)},
          select_schedule<Parts>,
          select_scratch_bound<Parts>};
}

}  // namespace lanefold::detail
