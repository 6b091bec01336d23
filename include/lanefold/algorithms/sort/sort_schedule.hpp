// What the schedules of the sorts have in common.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/algorithms/sort/sort_job.hpp>

namespace lanefold::detail {

constexpr item_facts sort_facts(int key_bytes, int key_buffers, int value_bytes, int value_buffers) {
  return {.bytes = key_bytes,
          .packet_length = 1,
          .value_bytes = value_bytes,
          .buffer_bytes = key_bytes * key_buffers + value_bytes * value_buffers};
}

// After the kernel's own bookkeeping come up to four buffers.
inline uint64 sort_scratch_bytes(uint64 bookkeeping, int64 count, item_facts items) {
  return bookkeeping + static_cast<uint64>(count) * items.buffer_bytes + uint64{4} * buffer_alignment;
}

// A sort's scratch only grows with the count.
template <auto Schedule>
uint64 sort_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return with_alignment_slack(Schedule(sizes, items, device).scratch_bytes);
}

}  // namespace lanefold::detail
