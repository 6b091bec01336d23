// The checks on a top-k's sizes. A call's width is its k.
#pragma once

#include <lanefold/algorithms/framework/call_sizes.hpp>

namespace lanefold::detail {

inline void check_k_of_whole(const call_sizes& sizes) {
  check_not_negative("k", sizes.width);
  if (sizes.width > sizes.count)
    refuse({"k is ", sizes.width, ", but there are only ", sizes.count, " items"});
}

inline void check_k_of_length(const call_sizes& sizes) {
  check_segment_length(sizes);
  check_not_negative("k", sizes.width);
  const int64 rest = sizes.count > 0 ? sizes.count % sizes.extent : 0;
  const int64 shortest = rest > 0 ? rest : sizes.extent;
  if (sizes.width > shortest) refuse({"k is ", sizes.width, ", but a segment has only ", shortest, " items"});
}

// The work finds the other short segments. This also covers a call of no items, which launches nothing.
inline void check_k_of_offsets(const call_sizes& sizes) {
  check_segment_count(sizes);
  check_not_negative("k", sizes.width);
  if (sizes.extent > 0 && sizes.width > sizes.count / sizes.extent) {
    refuse({"k is ", sizes.width, ", but ", sizes.extent, " segments have only ", sizes.count,
            " items between them"});
  }
}

}  // namespace lanefold::detail
