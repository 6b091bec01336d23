// Finds the segments that end in a warp's share, in a time that depends on its items alone.
#pragma once

#include <lanefold/algorithms/segmented/job.hpp>
#include <lanefold/tiles/share.hpp>

namespace lanefold::detail {

LANEFOLD_DEVICE index_range segments_ending_in(const fixed_borders& borders, const warp_share& share) {
  return {borders.segment_of(share.first, {}), borders.segment_of(share.first + share.count, {})};
}

// Each half of the warp seeks one side of the share, sixteen probes at a time. Every lane must call it.
template <class Offsets>
LANEFOLD_DEVICE index_range segments_ending_in(const offset_borders<in_kernel, Offsets>& borders,
                                               const warp_share& share) {
  constexpr int probes = warp_lanes / 2;
  const bool seeks_end = lane_index() >= probes;
  const int64 item = share.first + (seeks_end ? share.count : 0);
  int64 found = 0;
  LANEFOLD_KEEP_ROLLED
  for (int64 span = borders.segment_count; span > 0;) {
    const auto step = divide_up<int64>(span, probes);
    const int64 probe = found + (lane_index() % probes + 1) * step;
    const uint32 votes = ballot(probe <= borders.segment_count && borders.begin_of(probe) <= item);
    found += count_bits(seeks_end ? votes >> probes : votes % (1U << probes)) * step;
    span = step - 1;
  }
  return {detail::shuffle(found, 0), detail::shuffle(found, probes)};
}

// Calls visit(segment, its items) for each of the segments, with several loads in flight in each lane.
template <class Borders, class Visitor>
LANEFOLD_DEVICE void for_each_segment(const Borders& borders, index_range segments, const Visitor& visit) {
  constexpr int rows = 4;
  LANEFOLD_KEEP_ROLLED
  for (int64 first = segments.first + lane_index(); first < segments.end; first += int64{rows} * warp_lanes) {
    const auto items = make_packet<index_range, rows>([&](int row) {
      const int64 segment = smaller(first + int64{row} * warp_lanes, segments.end - 1);
      return index_range{borders.begin_of(segment), borders.begin_of(segment + 1)};
    });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int64 segment = first + int64{row} * warp_lanes;
      if (segment < segments.end) visit(segment, items[row]);
    }
  }
}

// Calls visit(segment, where its last item is parked) for those of `ending` that have items.
template <class Visitor>
LANEFOLD_DEVICE void for_each_end(const fixed_borders& borders, index_range ending, const warp_share& share,
                                  const Visitor& visit) {
  LANEFOLD_KEEP_ROLLED
  for (int64 segment = ending.first + lane_index(); segment < ending.end; segment += warp_lanes) {
    visit(segment, static_cast<int>(borders.begin_of(segment + 1) - 1 - share.first));
  }
}

template <class Offsets, class Visitor>
LANEFOLD_DEVICE void for_each_end(const offset_borders<in_kernel, Offsets>& borders, index_range ending,
                                  const warp_share& share, const Visitor& visit) {
  constexpr int64 most_segments_per_item = 16;
  if (ending.end - ending.first > most_segments_per_item * share.count) {
    // Nearly all are empty, so the items seek their segments instead.
    LANEFOLD_KEEP_ROLLED
    for (int parked = lane_index(); parked < share.count; parked += warp_lanes) {
      const int64 item = share.first + parked;
      const int64 segment = borders.segment_of(item, ending);
      if (segment < ending.end && borders.begin_of(segment + 1) == item + 1) visit(segment, parked);
    }
    return;
  }
  for_each_segment(borders, ending, [&](int64 segment, index_range items) {
    const int64 parked = items.end - 1 - share.first;
    if (items.first < items.end && parked >= 0 && parked < share.count)
      visit(segment, static_cast<int>(parked));
  });
}

}  // namespace lanefold::detail
