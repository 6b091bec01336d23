// What the schedules of the sorts have in common.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/algorithms/sort/ranges/job.hpp>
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

// The launches that list ranges come before those of a sort by offsets. They take however many blocks that
// gives them.
template <auto ByOffsets>
schedule sort_of_ranges_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  schedule launch = ByOffsets(sizes, items, device);
  launch.tiles.step = clear_marks_step;
  launch.steps -= clear_marks_step;
  // No memory has room for more ranges, and with these the size cannot wrap.
  const listing_layout layout{sizes.count, smaller(sizes.extent, max_extent / 16)};
  launch.scratch_bytes += static_cast<uint64>(layout.size()) * sizeof(uint64);
  launch.has_plain_scratch = true;
  return launch;
}

enum class sort_segments { none, fixed, offsets, ranges };

template <sort_segments Segments, auto Schedule>
constexpr scheduler sort_scheduler(item_facts items) {
  constexpr auto plan = Segments == sort_segments::ranges ? sort_of_ranges_schedule<Schedule> : Schedule;
  constexpr auto check = Segments == sort_segments::fixed ? check_segment_length : check_segment_count;
  return {items, plan, sort_scratch_bound<plan>, Segments == sort_segments::none ? nullptr : check};
}

}  // namespace lanefold::detail
