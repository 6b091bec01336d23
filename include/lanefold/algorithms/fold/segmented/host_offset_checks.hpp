// The check of a call's offsets on CPU threads.
#pragma once

#include <lanefold/algorithms/fold/segment_faults.hpp>
#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>

namespace lanefold::detail {

// Calls visit_empty(segment) for each empty segment. It runs before the work, so that bad offsets cost a scan
// or a sort in place none of its items.
template <class Segments, class Visitor>
void check_offsets_on_host(const Segments& segments, const host_call& call, const Visitor& visit_empty) {
  if constexpr (!is_same<Segments, fixed_segments>) {
    const auto check_block = [&](const host_block& block, turnstile&) {
      auto begin = access::read(segments.offsets, block.first);
      for (int64 segment = block.first; segment < block.end; ++segment) {
        const auto end = access::read(segments.offsets, segment + 1);
        check_segment(segment, begin, end, call.count);
        if (begin == end) visit_empty(segment);
        begin = end;
      }
    };
    for_each_block(call.with_count(segments.count), small_host_block_items(sizeof(int64)), block_order::any,
                   check_block);
  }
}

}  // namespace lanefold::detail
