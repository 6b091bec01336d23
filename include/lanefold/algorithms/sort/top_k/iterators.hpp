// The iterators that make a top-k of a sort. The items are sorted best first, each with its position, and the
// outputs keep the first k of each segment.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/job.hpp>
#include <lanefold/core/fault.hpp>

namespace lanefold::detail {

LANEFOLD_CALLS_USER_CODE
template <class Side, class Offsets>
LANEFOLD_HOST_DEVICE int64 offset_at(const offset_segments<Offsets>& segments, int64 index) {
  return static_cast<int64>(Side::read(segments.offsets, index));
}

// The segment that holds an item. Its number is negative if there is none.
struct holding_segment {
  int64 number;
  int64 begin;
};

template <class Side>
LANEFOLD_HOST_DEVICE holding_segment segment_holding(whole_input, int64 /*item*/) {
  return {0, 0};
}

template <class Side>
LANEFOLD_HOST_DEVICE holding_segment segment_holding(fixed_segments segments, int64 item) {
  const int64 number = item / segments.length;
  return {number, number * segments.length};
}

// Even under wrong offsets, the number is that of a segment and the item is not before its begin.
template <class Side, class Offsets>
LANEFOLD_HOST_DEVICE holding_segment segment_holding(const offset_segments<Offsets>& segments, int64 item) {
  constexpr holding_segment none{-1, 0};
  const int64 number = partition_point(int64{0}, segments.count, [&](int64 segment) {
    return offset_at<Side>(segments, segment + 1) <= item;
  });
  if (number == segments.count) return none;
  const int64 begin = offset_at<Side>(segments, number);
  if (begin < 0 || begin > item) return none;
  return {number, begin};
}

enum class top_k_part { items, indices };

// Takes a sort's results, and writes the first k of each segment to a row of `out`.
template <class Side, top_k_part Part, class Out, class Segments>
struct top_k_rows {
  Out out;
  Segments segments;
  int64 k;

  LANEFOLD_CALLS_USER_CODE
  template <class Value>
  LANEFOLD_HOST_DEVICE void offer(int64 place, const Value& value) const {
    const holding_segment segment = segment_holding<Side>(segments, place);
    const int64 rank = place - segment.begin;
    if (segment.number < 0 || rank >= k) return;
    if constexpr (Part == top_k_part::indices) {
      Side::write(out, segment.number * k + rank, value - segment.begin);
    } else {
      Side::write(out, segment.number * k + rank, value);
    }
  }
};

template <class Rows>
struct top_k_reference {
  const Rows& rows;
  int64 place;

  template <class Value>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy is written through even when it is const
  LANEFOLD_HOST_DEVICE const top_k_reference& operator=(const Value& value) const {
    rows.offer(place, value);
    return *this;
  }
};

// A sort only indexes an output that it cannot read back, so this one cannot be advanced.
template <class Rows>
class top_k_output : public iterator_facade<top_k_output<Rows>, void, top_k_reference<Rows>> {
 public:
  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE explicit top_k_output(const Rows& rows) : rows_(rows) {}

  LANEFOLD_HOST_DEVICE top_k_reference<Rows> operator[](int64 place) const { return {rows_, place}; }

 private:
  friend access;

  static LANEFOLD_HOST_DEVICE constexpr packet_facts packets() { return {1, 0}; }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(int64 first, const packet<Value, Length>& values) const {
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) rows_.offer(first + item, values[item]);
  }

  Rows rows_;
};

LANEFOLD_CALLS_USER_CODE
template <class Side, top_k_part Part, class Out, class Segments>
LANEFOLD_HOST_DEVICE auto first_k_of_each(const Segments& segments, int64 k, const Out& out) {
  using rows = top_k_rows<Side, Part, Out, Segments>;
  return top_k_output<rows>(rows{out, segments, k});
}

// Offsets that report a segment of fewer than k items. The outputs never hear of an empty segment, but a sort
// reads every offset.
template <class Side, class Offsets>
class offsets_k_apart : public iterator_facade<offsets_k_apart<Side, Offsets>, int64, int64> {
 public:
  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE offsets_k_apart(const offset_segments<Offsets>& given, int64 k)
      : given_(given), k_(k) {}

  LANEFOLD_HOST_DEVICE int64 operator[](int64 segment) const {
    const int64 begin = offset_at<Side>(given_, segment);
    if (segment == given_.count) return begin;
    const int64 end = offset_at<Side>(given_, segment + 1);
    // The sort has better words for offsets that are negative or out of order.
    if (begin >= 0 && end >= begin && end - begin < k_)
      report({fault_kind::short_segment, segment, end - begin, k_});
    return begin;
  }

 private:
  offset_segments<Offsets> given_;
  int64 k_;
};

// The segments that the sort gets. Those without offsets are checked by the call's sizes.
LANEFOLD_CALLS_USER_CODE
template <class Side, class Segments>
LANEFOLD_HOST_DEVICE auto with_at_least_k(const Segments& segments, [[maybe_unused]] int64 k) {
  if constexpr (has_offsets<Segments>) {
    return offset_segments(offsets_k_apart<Side, decltype(segments.offsets)>(segments, k), segments.count);
  } else {
    return segments;
  }
}

}  // namespace lanefold::detail
