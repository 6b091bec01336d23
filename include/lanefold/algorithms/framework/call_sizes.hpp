// The sizes that a call states, and how many items of an operand follow from them.
#pragma once

#include <lanefold/core/error.hpp>
#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

struct call_sizes {
  int64 count;
  int64 extent;  // How many segments, bins or sorted items there are, or how long each segment is.
  int64 width;   // Where segments are columns, a matrix has this many. In a top-k it is k.

  constexpr call_sizes(int64 items = 0, int64 other = 0, int64 columns = 0)
      : count(items), extent(other), width(columns) {}
};

// This is more than any memory holds, yet so little that no arithmetic on it can wrap.
inline constexpr int64 max_extent = int64{1} << 60;

inline void check_not_negative(const char* name, int64 size) {
  if (size < 0) refuse({name, " is negative: ", size});
}

inline void check_segment_count(const call_sizes& sizes) {
  check_not_negative("the number of segments", sizes.extent);
  if (sizes.extent > max_extent) refuse({"no call can have ", sizes.extent, " segments"});
}

inline void check_segment_length(const call_sizes& sizes) {
  check_not_negative("the segments' length", sizes.extent);
  if (sizes.extent == 0 && sizes.count > 0)
    refuse({"segments of length 0 cannot hold ", sizes.count, " items"});
}

inline void check_sorted_count(const call_sizes& sizes) {
  check_not_negative("the number of sorted items", sizes.extent);
}

// These are safe to call on sizes that have not been checked yet.

inline int64 whole_extent(const call_sizes& sizes) { return sizes.extent; }

// The offsets of the segments, or the edges of the bins.
inline int64 borders_of_extent(const call_sizes& sizes) {
  return sizes.extent > 0 ? smaller(sizes.extent, max_extent) + 1 : 0;
}

// One for each column of each segment.
inline int64 columns_of_segments(const call_sizes& sizes) {
  if (sizes.extent <= 0 || sizes.width <= 0) return 0;
  return sizes.extent > max_extent / sizes.width ? max_extent : sizes.extent * sizes.width;
}

inline int64 segments_of_length(const call_sizes& sizes) {
  return sizes.extent > 0 ? divide_up(sizes.count, sizes.extent) : 0;
}

// Likewise one for each column of each of those.
inline int64 columns_of_lengths(const call_sizes& sizes) {
  return columns_of_segments({sizes.count, segments_of_length(sizes), sizes.width});
}

}  // namespace lanefold::detail
