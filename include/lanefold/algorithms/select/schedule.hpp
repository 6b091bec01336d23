// How a select or partition is cut into tiles. Its item_facts give the shared memory for each item.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>
#include <lanefold/algorithms/select/job.hpp>

namespace lanefold::detail {

template <int Parts>
constexpr fold_shape select_shape(item_facts items, const tuning& device) {
  return staging_shape(items.bytes, items.packet_length, sizeof(part_sizes<Parts>), device);
}

template <int Parts>
schedule select_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(sizes.count, select_shape<Parts>(items, device), device);
  prefetch_for(launch, items.bytes / Parts, device);
  return launch;
}

template <int Parts>
uint64 select_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, select_shape<Parts>(items, device), device);
}

template <int Parts>
constexpr scheduler select_scheduler(int item_bytes, bool has_flags) {
  return {{select_staged_bytes(item_bytes, Parts, has_flags), packet_length_of(item_bytes)},
          select_schedule<Parts>,
          select_scratch_bound<Parts>};
}

}  // namespace lanefold::detail
