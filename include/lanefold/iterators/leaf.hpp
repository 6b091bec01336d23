// An iterator is a tree. Its leaves are generators, or memory as described here.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

struct leaf {
  const void* origin;
  int item_bytes;
  int alignment;
  bool is_backward = false;    // Item i is at origin - 1 - i, not at origin + i.
  bool is_scattered = false;   // Items are picked from it by an index or a stride.
  bool holds_indices = false;  // Only read, even under an output.

  // The lowest address of `count` items from index `first` on. Not for scattered leaves.
  [[nodiscard]] LANEFOLD_HOST_DEVICE uint64 lowest_address(int64 first, int64 count) const {
    const int64 items = is_backward ? -first - count : first;
    return reinterpret_cast<uint64>(origin) + static_cast<uint64>(items) * item_bytes;
  }
};

// An index with which a permutation would leave its values.
struct bad_index {
  bool exists = false;
  int64 index = 0;
  int64 value_count = 0;
};

enum class leaf_change { reversed, scattered, indices };

// Passes leaves on to a visitor as an adaptor sees them.
template <leaf_change Change, class Visitor>
struct changing_visitor {
  const Visitor& visit;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE void operator()(leaf memory) const {
    if (Change == leaf_change::reversed && !memory.is_scattered) memory.is_backward = !memory.is_backward;
    if (Change == leaf_change::scattered) memory.is_scattered = true;
    if (Change == leaf_change::indices) memory.holds_indices = true;
    visit(memory);
  }
};

template <leaf_change Change, class Visitor>
LANEFOLD_HOST_DEVICE changing_visitor<Change, Visitor> seen_as(const Visitor& visit) {
  return {visit};
}

}  // namespace lanefold::detail
