// The ways to cut a call's items into segments. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/core/integer_argument.hpp>

namespace lanefold {

// Segment s is the items from offsets[s] up to offsets[s + 1], so there is one offset more than segments.
template <class Offsets>
struct offset_segments {
  Offsets offsets;
  detail::int64 count;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE offset_segments(Offsets borders, detail::integer_argument segment_count)
      : offsets(borders), count(segment_count) {}
};

// Segment s is the items from begins[s] up to ends[s]. Segments may come in any order and leave gaps.
template <class Begins, class Ends>
struct range_segments {
  Begins begins;
  Ends ends;
  detail::int64 count;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE range_segments(Begins first_items, Ends past_last_items,
                                      detail::integer_argument segment_count)
      : begins(first_items), ends(past_last_items), count(segment_count) {}
};

// Every `length` items are a segment, as the rows of a matrix are. The last may be shorter.
struct fixed_segments {
  detail::int64 length;

  LANEFOLD_HOST_DEVICE explicit fixed_segments(detail::integer_argument items) : length(items) {}
};

// The items are one or more row-major matrices of `length` rows and `width` columns. Each column is a
// segment.
struct column_segments {
  detail::int64 length;
  detail::int64 width;

  LANEFOLD_HOST_DEVICE column_segments(detail::integer_argument rows, detail::integer_argument columns)
      : length(rows), width(columns) {}
};

// The items are rows of `width`, and the offsets count rows. Each column of a segment is folded by itself, so
// a reduce gives a row for each segment.
template <class Offsets>
struct row_segments {
  offset_segments<Offsets> rows;
  detail::int64 width;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE row_segments(Offsets borders, detail::integer_argument segment_count,
                                    detail::integer_argument columns)
      : rows(borders, segment_count), width(columns) {}
};

}  // namespace lanefold
