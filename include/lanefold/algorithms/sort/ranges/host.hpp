// Lists ranges in their order on CPU threads, and then sorts them.
#pragma once

#include <lanefold/algorithms/fold/ranges/host.hpp>
#include <lanefold/algorithms/sort/merge_sort/host.hpp>
#include <lanefold/algorithms/sort/ranges/job.hpp>

namespace lanefold::detail {

template <class Job, class Ranges>
void run_on_host(const sort_of_ranges<Job, Ranges>& sort, const host_call& call) {
  struct listed_range {
    int64 key;  // Where it begins.
    int64 end;
  };
  const int64 count = sort.ranges.count;
  check_disjoint_ranges(sort.ranges, call);

  const host_buffer<listed_range> ranges(count);
  const host_buffer<listed_range> alternate(count);
  for (int64 range = 0; range < count; ++range) {
    const index_range items = items_of<on_host>(sort.ranges, range, call.count);
    const bool is_empty = items.first == items.end;
    ranges.data()[range] = {is_empty ? call.count : items.first, is_empty ? call.count : items.end};
  }
  const less by_begin;
  const listed_range* const sorted =
      host_merger<listed_range, less>{by_begin}.sort(ranges.data(), alternate.data(), call.with_count(count));

  const host_buffer<int64> offsets(2 * count);
  for (int64 range = 0; range < count; ++range) {
    offsets.data()[2 * range] = sorted[range].key;
    offsets.data()[2 * range + 1] = sorted[range].end;
  }
  run_on_host(sort.by(offsets.data()), call);
}

}  // namespace lanefold::detail
