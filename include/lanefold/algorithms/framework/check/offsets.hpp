// The check that segments lie within the items and do not end before they begin.
#pragma once

#include <lanefold/algorithms/fold/segment_faults.hpp>
#include <lanefold/algorithms/framework/check/job.hpp>

namespace lanefold::detail {

// The end of segment s is ends[s + Shift].
template <int Shift, class Begins, class Ends>
struct offset_check {
  static constexpr bool is_routine = false;

  Begins begins;
  Ends ends;
  int64 segment_count;
  int64 width = 1;  // The offsets count rows of this many items.

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 positions(int64 /*items*/) const {
    return width > 0 ? segment_count : 0;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE fault at(int64 segment, int64 items) const {
    if (!can_read(begins, segment) || !can_read(ends, segment + Shift)) return {};
    return fault_of_segment(segment, static_cast<int64>(access::read(begins, segment)),
                            static_cast<int64>(access::read(ends, segment + Shift)), items / width);
  }
};

}  // namespace lanefold::detail
