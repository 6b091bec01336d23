// The number of groups, as a call's sizes give it: the extent, and for a histogram's channels the width.
#pragma once

#include <lanefold/algorithms/group/groupings.hpp>
#include <lanefold/algorithms/histogram/schedule.hpp>

namespace lanefold::detail {

inline int64 group_count(const call_sizes& sizes) { return sizes.extent * larger<int64>(sizes.width, 1); }

inline void check_group_count(const call_sizes& sizes) {
  // With more items, one block's sums could overflow.
  constexpr int64 most_items = int64{1} << 39;
  check_not_negative("the number of groups", sizes.extent);
  if (sizes.extent > max_groups / larger<int64>(sizes.width, 1))
    throw_error(error_code::unsupported, {"there can be at most ", max_groups, " groups or bins in all"});
  if (sizes.count > most_items)
    throw_error(error_code::unsupported,
                {"at most ", most_items, " items can be grouped, not ", sizes.count});
}

inline void check_weighted_bins(const call_sizes& sizes) {
  check_bin_count(sizes);
  check_group_count(sizes);
}

inline void check_channels(const call_sizes& sizes) {
  if (sizes.width < 1) refuse({"a histogram needs at least one channel, not ", sizes.width});
  check_weighted_bins(sizes);
  if (sizes.count % sizes.width != 0)
    refuse({sizes.count, " samples cannot be shared evenly among ", sizes.width, " channels"});
}

}  // namespace lanefold::detail
