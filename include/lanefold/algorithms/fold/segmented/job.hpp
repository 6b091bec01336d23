// Segments that follow one another: by offsets, by a fixed length or by keys.
#pragma once

#include <lanefold/algorithms/fold/segmented_job.hpp>
#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/algorithms/framework/keys.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/core/search.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// The `out` of a reduce by key.
template <class OutKeys, class Out, class OutCount>
struct keyed_output {
  bounded_output<OutKeys> keys;
  bounded_output<Out> values;
  OutCount count;
};

// The offsets of mirrored segments.
template <class Side, class Offsets>
class mirrored_offsets : public iterator_facade<mirrored_offsets<Side, Offsets>, int64, int64> {
 public:
  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE mirrored_offsets(const offset_segments<Offsets>& given, int64 item_count)
      : given_(given), item_count_(item_count) {}

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE int64 operator[](int64 index) const {
    const auto offset = static_cast<int64>(Side::read(given_.offsets, given_.count - index));
    return item_count_ - clamped<int64>(offset, 0, item_count_);
  }

 private:
  offset_segments<Offsets> given_;
  int64 item_count_;
};

// Where segments begin. Offsets are clamped to the items, so that a call with wrong ones stays within them.
template <class Side, class Offsets>
struct offset_borders {
  static constexpr bool allows_empty = true;

  Offsets offsets;
  int64 segment_count;
  index_range items;
  int64 first_length = 0;  // It is read here, where it takes no round trip of its own.

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE offset_borders(const offset_segments<Offsets>& segments, int64 item_count)
      : offsets(segments.offsets),
        segment_count(segments.count),
        items{0, segment_count > 0 ? item_count : 0} {
    if (segment_count == 0) return;
    items.first = begin_of(0);
    items.end = begin_of(segment_count);
    first_length = begin_of(1) - items.first;
  }

  // Whether segments of the first one's length would be as many as these are.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool may_be_even() const {
    const auto length = static_cast<uint64>(first_length);
    return length * static_cast<uint64>(segment_count) - static_cast<uint64>(items.end - items.first) <
           length;
  }

  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 begin_of(int64 segment) const {
    return clamped(static_cast<int64>(Side::read(offsets, segment)), items.first, items.end);
  }

  // The segment that holds `item`, by a binary search of `among`.
  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 segment_of(int64 item, index_range among) const {
    return partition_point(among.first, among.end,
                           [&](int64 segment) { return begin_of(segment + 1) <= item; });
  }
};

struct fixed_borders {
  static constexpr bool allows_empty = false;

  int64 length;
  int64 segment_count;
  index_range items;
  int64 shortfall = 0;  // Where they are mirrored, the first segment is this much shorter than the others.

  LANEFOLD_HOST_DEVICE fixed_borders(fixed_segments segments, int64 item_count)
      : length(clamped<int64>(segments.length, 1, larger<int64>(item_count, 1))),
        segment_count(divide_up(item_count, length)),
        items{0, item_count} {}

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 begin_of(int64 segment) const {
    return clamped<int64>(segment * length - shortfall, 0, items.end);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 segment_of(int64 item, index_range /*among*/) const {
    return item == items.end ? segment_count : (item + shortfall) / length;
  }
};

template <class Side, class Offsets>
LANEFOLD_HOST_DEVICE auto borders_of(const offset_segments<Offsets>& segments, int64 item_count) {
  return offset_borders<Side, Offsets>(segments, item_count);
}

template <class Side>
LANEFOLD_HOST_DEVICE fixed_borders borders_of(fixed_segments segments, int64 item_count) {
  return {segments, item_count};
}

LANEFOLD_CALLS_USER_CODE
template <class Side, class Offsets>
LANEFOLD_HOST_DEVICE auto borders_of(const mirrored<offset_segments<Offsets>>& segments, int64 item_count) {
  const mirrored_offsets<Side, Offsets> offsets(segments.given, item_count);
  return borders_of<Side>(offset_segments(offsets, segments.given.count), item_count);
}

template <class Side>
LANEFOLD_HOST_DEVICE fixed_borders borders_of(mirrored<fixed_segments> segments, int64 item_count) {
  fixed_borders borders(segments.given, item_count);
  borders.shortfall = borders.segment_count * borders.length - item_count;
  return borders;
}

template <class Segments>
inline constexpr bool has_fixed_length = is_one_of<Segments, fixed_segments, mirrored<fixed_segments>>;

template <class Segments>
inline constexpr bool has_offsets = false;
template <class Offsets>
inline constexpr bool has_offsets<offset_segments<Offsets>> = true;
template <class Segments>
inline constexpr bool has_offsets<mirrored<Segments>> = has_offsets<Segments>;

template <class Segments>
inline constexpr bool has_borders = has_fixed_length<Segments> || has_offsets<Segments>;

// Shared memory holds four flagged tiles, and a reduce's two ways through a chunk must not take the registers
// for them.
LANEFOLD_HOST_DEVICE constexpr int offset_resident_blocks(int accumulator_bytes, bool reduces) {
  return reduces && accumulator_bytes <= 8 ? 4 : 0;
}

template <class T, fold_kind Kind, class Offsets, class... Parts>
inline constexpr int least_resident_blocks<segmented_job<T, Kind, offset_segments<Offsets>, Parts...>> =
    offset_resident_blocks(sizeof(T), Kind == fold_kind::reduce);

// Left alone, the compiler gives a reduce by key of the largest accumulators its fewest registers.
LANEFOLD_HOST_DEVICE constexpr int reduce_by_key_resident_blocks(int accumulator_bytes) {
  return accumulator_bytes > 128 ? 1 : 0;
}

template <class T, class Keys, class Equal, class... Parts>
inline constexpr int
    least_resident_blocks<segmented_job<T, fold_kind::reduce, key_runs<Keys, Equal>, Parts...>> =
        reduce_by_key_resident_blocks(sizeof(T));

}  // namespace lanefold::detail
