// Checks a layout's extents and strides, and prepares them for kernels. It runs on the host, and takes the
// rank at run time, so that templates and run-time plans share it.
#pragma once

#include <lanefold/core/error.hpp>
#include <lanefold/iterators/index_map.hpp>
#include <lanefold/iterators/leaf.hpp>

namespace lanefold::detail {

// No memory is this large, and below it no arithmetic on positions can wrap.
inline constexpr int64 max_layout_items = int64{1} << 60;

// An index_map of any rank.
struct layout_view {
  const layout_bounds& bounds;
  const dimension* dimensions;
  int rank;

  [[nodiscard]] const dimension* begin() const { return dimensions; }
  [[nodiscard]] const dimension* end() const { return dimensions + rank; }
};

template <int Rank>
layout_view view_of(const index_map<Rank>& map) {
  return {map.bounds, map.dimensions, Rank};
}

inline int64 checked_size(const dimension* dimensions, int rank) {
  int64 size = 1;
  bool is_empty = false;
  bool overflows = false;
  for (int axis = 0; axis < rank; ++axis) {
    const int64 extent = dimensions[axis].extent;
    if (extent < 0) refuse({"a layout has the negative extent ", extent});
    is_empty |= extent == 0;
    overflows |= __builtin_mul_overflow(size, extent, &size);
  }
  if (is_empty) return 0;
  if (overflows || size > max_layout_items) refuse({"a layout has more than ", max_layout_items, " items"});
  return size;
}

inline layout_bounds checked_bounds(const dimension* dimensions, int rank, int64 first) {
  const auto check_reach = [](int64 items, bool overflows = false) {
    if (overflows || items < -max_layout_items || items > max_layout_items) {
      refuse({"a layout reaches further than ", max_layout_items, " items"});
    }
  };
  check_reach(first);
  layout_bounds bounds{checked_size(dimensions, rank), first, first, first};
  if (bounds.size == 0) return {};
  for (int axis = 0; axis < rank; ++axis) {
    int64 reach = 0;
    const bool overflows =
        __builtin_mul_overflow(dimensions[axis].extent - 1, dimensions[axis].stride, &reach);
    check_reach(reach, overflows);
    int64& edge = reach < 0 ? bounds.lowest : bounds.highest;
    edge += reach;
    check_reach(edge);
  }
  return bounds;
}

// `dimensions` come with their extents and strides. Neighbours that step through memory as one dimension
// would are merged, which lengthens the runs that move in packets.
[[gnu::noinline]] inline layout_bounds set_up_layout(dimension* dimensions, int rank, int64 first) {
  const layout_bounds bounds = checked_bounds(dimensions, rank, first);
  int outermost = rank;
  for (int axis = rank - 1; axis >= 0 && bounds.size > 0; --axis) {
    const dimension next = dimensions[axis];
    if (next.extent == 1) continue;
    if (outermost < rank && next.stride == dimensions[outermost].extent * dimensions[outermost].stride) {
      dimensions[outermost].extent *= next.extent;
    } else {
      dimensions[--outermost] = next;
    }
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (axis < outermost) dimensions[axis] = {1, 0, {}};
    dimensions[axis].by_extent = divisor_of(dimensions[axis].extent);
  }
  return bounds;
}

// False only if no two items share a position, because each stride steps over all that the shorter ones span.
inline bool may_repeat_positions(const layout_view& layout) {
  for (const dimension& outer : layout) {
    int64 spanned = 0;
    for (const dimension& inner : layout) {
      const bool is_within = &inner != &outer && magnitude(inner.stride) <= magnitude(outer.stride);
      if (is_within) spanned += (inner.extent - 1) * magnitude(inner.stride);
    }
    if (outer.extent > 1 && magnitude(outer.stride) <= spanned) return true;
  }
  return false;
}

// Describes the leaf as runs of bytes, one for each step of the longest stride. So the two halves of a
// matrix's rows are seen to lie apart.
inline void cover_with_runs(leaf& memory, const layout_view& layout) {
  const dimension* longest = layout.begin();
  for (const dimension& each : layout) {
    if (magnitude(each.stride) > magnitude(longest->stride)) longest = &each;
  }
  const int64 span = layout.bounds.highest - layout.bounds.lowest + 1;
  const int64 run = span - (longest->extent - 1) * magnitude(longest->stride);
  memory.renumber(layout.bounds.lowest, magnitude(longest->stride));
  memory.value_count = longest->extent;
  memory.value_bytes = static_cast<uint64>(run) * memory.item_bytes;
  memory.is_permuted = true;
  memory.may_repeat = may_repeat_positions(layout);

  // Only the very same items count as being in place.
  memory.route = mixed(memory.first_address(), static_cast<uint64>(memory.item_bytes));
  for (const dimension& each : layout) {
    if (each.extent == 1) continue;
    memory.route =
        mixed(mixed(memory.route, static_cast<uint64>(each.extent)), static_cast<uint64>(each.stride));
  }
}

// What a layout does to the leaf beneath it.
[[gnu::noinline]] inline void lay_out(leaf& memory, const layout_view& layout) {
  const dimension& inner = layout.dimensions[layout.rank - 1];
  memory.is_scattered = true;
  if (inner.extent >= layout.bounds.size) {
    memory.renumber(layout.bounds.first, inner.stride);
  } else {
    cover_with_runs(memory, layout);
  }
  memory.in_layout = {.size = layout.bounds.size};
}

}  // namespace lanefold::detail
