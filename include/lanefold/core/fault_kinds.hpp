// The bad data that a call can come upon as it runs.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

enum class fault_kind : int {
  none,
  index_out_of_range,      // Item `position` has the index `value`, and there are `limit` values.
  subscript_out_of_range,  // An op has the index `value` for `limit` items.
  offset_out_of_range,     // Segment `position` has the offset `value`, and there are `limit` items.
  offset_decreases,        // Segment `position` begins at `limit` and ends at `value`.
  segments_overlap,        // Segment `position` shares the item `value` with another.
  empty_segment,           // Segment `position` has no items, and so no result.
  short_segment,           // Segment `position` has `value` items, and a top-k asks for `limit`.
  no_items,                // Likewise for a total, or for a reduce by a future count.
  parts_overlap,           // Two outputs of a partition have met in their buffer.
  output_overruns,         // An output with room for `limit` results has been given `value`.
  edge_decreases,          // Bin `position` has its edges out of order.
  integer_does_not_fit,    // `value` does not fit a type of `limit` bits.
  real_does_not_fit,       // Likewise, and `value` holds the bits of a double.

  // What an op that was written in Python finds, where Python would raise an exception.
  python_integer_overflows,
  division_by_zero,
  negative_shift,
  negative_power,
  failed_in_numba,  // Only saved plans report it.
  op_raises,        // `position` is the line.

  negative_count,  // Item `position` of a repeat or a batched copy has the count `value`.
  wrong_size,      // A repeat's counts add up to `value`, and its size is `limit`.
  block_shape,     // A collective was called in a block of another shape than it needs.
  repeated_index,  // Items `limit` and `position` of an output both have the index `value`.
  no_team,         // A collective was called by the op of an algorithm that has no teams.
};

// The `limit` of a permutation that was not told how many values it has.
inline constexpr int64 unknown_value_count = 0x7fff'ffff'ffff'ffff;

struct fault {
  fault_kind kind = fault_kind::none;
  int64 position = 0;
  int64 value = 0;
  int64 limit = 0;

  [[nodiscard]] LANEFOLD_HOST_DEVICE bool exists() const { return kind != fault_kind::none; }
};

}  // namespace lanefold::detail
