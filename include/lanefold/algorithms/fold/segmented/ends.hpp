// Finds the segments that end among a warp's items, in a time that depends on the items alone.
//
// Offsets are read as they are, and only their low bits say where an item is staged. Wrong ones, which
// offset_checks.hpp reports, give no place outside the warp's items.
#pragma once

#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

// The segment that holds `item`, which groups of 2^probe_bits lanes seek together. Every lane must call it.
template <class Offsets>
LANEFOLD_DEVICE int64 seek_segment(const offset_borders<in_kernel, Offsets>& borders, int64 item,
                                   int probe_bits) {
  const int probes = 1 << probe_bits;
  const int rank = lane_index() & (probes - 1);
  const uint32 group = ((1U << probes) - 1) << (lane_index() - rank);
  const auto count_reached = [&](int64 probe) {
    return count_bits(ballot(probe <= borders.segment_count && borders.begin_of(probe) <= item) & group);
  };

  // Offsets often give all segments one length. Then a division saves the search its many round trips.
  if (borders.may_be_even()) {
    const int64 guess = smaller((item - borders.items.first) / borders.first_length, borders.segment_count);
    if (ballot(count_reached(guess + rank) != 1) == 0) return guess;
  }

  int64 found = 0;
  LANEFOLD_KEEP_ROLLED
  for (int64 span = borders.segment_count; span > 0;) {
    const int64 step = (span + probes - 1) >> probe_bits;
    found += count_reached(found + (rank + 1) * step) * step;
    span = step - 1;
  }
  return smaller(found, borders.segment_count);
}

LANEFOLD_DEVICE int64 seek_segment(const fixed_borders& borders, int64 item, int /*probe_bits*/) {
  return borders.segment_of(item, {});
}

// The segments at the borders of a warp tile's chunks, of which there are at most fifteen. All are sought at
// once, by a group of lanes each. Every lane must call each function.
class chunk_segments {
 public:
  template <class Borders>
  LANEFOLD_DEVICE chunk_segments(const Borders& borders, const warp_tile& warp_items, int chunks,
                                 int chunk_items)
      : probe_bits_(probe_bits_for(chunks + 1)) {
    const int offset = smaller((lane_index() >> probe_bits_) * chunk_items, warp_items.count);
    if (warp_items.count > 0) found_ = seek_segment(borders, warp_items.first + offset, probe_bits_);
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 holding_first_item_of(int chunk) const {
    return detail::shuffle(found_, chunk << probe_bits_);
  }

  [[nodiscard]] LANEFOLD_DEVICE index_range ending_in(int chunk) const {
    return {holding_first_item_of(chunk), holding_first_item_of(chunk + 1)};
  }

 private:
  static LANEFOLD_DEVICE int probe_bits_for(int border_count) {
    int bits = 4;
    while (border_count << bits > warp_lanes) --bits;
    return bits;
  }

  int probe_bits_;
  int64 found_ = 0;
};

// Calls visit(number, its first offset, its second) for `count` segments, numbered from `first`. Each lane
// has several loads in flight.
template <class Offsets, class Visitor>
LANEFOLD_DEVICE void for_each_segment(const Offsets& offsets, int64 first, int count, const Visitor& visit) {
  constexpr int rows = 4;
  LANEFOLD_KEEP_ROLLED
  for (int number = lane_index(); number < count; number += rows * warp_lanes) {
    const auto sides = make_batch<value_of<Offsets>, 2, rows>([&](int row, int side) {
      return access::load_item(offsets, first + smaller(number + row * warp_lanes, count - 1) + side);
    });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (number + row * warp_lanes < count) visit(number + row * warp_lanes, sides[row][0], sides[row][1]);
    }
  }
}

// Calls visit(segment, where its last item is staged) for those of `ending` that have items. If a visit
// IsRepeatable, an empty segment may repeat that of the one before it, which saves loads.
template <bool IsRepeatable, class Offsets, class Visitor>
LANEFOLD_DEVICE void for_each_end(const offset_borders<in_kernel, Offsets>& borders, index_range ending,
                                  const warp_tile& items, const Visitor& visit) {
  constexpr int most_segments_per_item = 16;
  if (ending.end - ending.first > most_segments_per_item * items.count) {
    // Nearly all segments are empty, so the items seek their segments instead.
    LANEFOLD_KEEP_ROLLED
    for (int position = lane_index(); position < items.count; position += warp_lanes) {
      const int64 item = items.first + position;
      const int64 segment = borders.segment_of(item, ending);
      if (segment < ending.end && borders.begin_of(segment + 1) == item + 1) visit(segment, position);
    }
    return;
  }
  const auto count = static_cast<int>(larger<int64>(ending.end - ending.first, 0));
  for_each_segment(borders.offsets, ending.first, count, [&](int number, auto begin, auto end) {
    const uint32 position = static_cast<uint32>(end) - static_cast<uint32>(items.first + 1);
    if (position < static_cast<uint32>(items.count) && (IsRepeatable || begin != end))
      visit(ending.first + number, static_cast<int>(position));
  });
}

template <bool IsRepeatable, class Visitor>
LANEFOLD_DEVICE void for_each_end(const fixed_borders& borders, index_range ending, const warp_tile& items,
                                  const Visitor& visit) {
  const auto count = static_cast<int>(ending.end - ending.first);
  const auto first_end = static_cast<uint32>(borders.begin_of(ending.first + 1) - 1 - items.first);
  LANEFOLD_KEEP_ROLLED
  for (int number = lane_index(); number < count; number += warp_lanes) {
    // The input's last segment may be short.
    const uint32 position =
        first_end + number * static_cast<uint32>(smaller<int64>(borders.length, items.count));
    visit(ending.first + number, smaller(static_cast<int>(position), items.count - 1));
  }
}

}  // namespace lanefold::detail
