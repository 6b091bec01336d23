// Where a workload's segments lie. It is worked out on the host, and is the same in every run.
#pragma once

#include <cstdint>
#include <vector>

namespace bench {

// How a call is told of its segments.
enum class segment_form { none, offsets, ranges, rows, columns, keys };

enum class length_law {
  equal,
  uniform,       // From 1 to twice the mean.
  power_law,     // One segment in k has at least k items, so each doubling of length holds as many items.
  mostly_empty,  // One segment in a hundred has items.
};

struct segment_shape {
  segment_form form = segment_form::none;
  length_law lengths = length_law::equal;
  int size = 0;  // The mean length, or the number of columns. A power law has neither.

  bool operator==(const segment_shape&) const = default;
};

// The borders of segments that cover `count` items. For columns they are those of the transposed matrix.
std::vector<std::int32_t> offsets_of(const segment_shape& shape, std::int64_t count);

struct ranges {
  std::vector<std::int32_t> begins;
  std::vector<std::int32_t> ends;
};

// The same segments in a random order.
ranges shuffled_ranges(const std::vector<std::int32_t>& offsets);

}  // namespace bench
