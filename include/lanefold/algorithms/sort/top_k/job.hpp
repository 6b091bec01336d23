// Everything that one top-k reads and writes, and how its items are shared out.
//
// The items are cut into equal slices, whatever their segments. A piece is what one segment has in one slice.
// Each piece gives a sorted list of its best k, and a segment's lists are merged in rounds until one is left.
#pragma once

#include <lanefold/algorithms/fold/segment_faults.hpp>
#include <lanefold/algorithms/sort/merge_sort/job.hpp>
#include <lanefold/algorithms/sort/radix_sort/digits.hpp>

namespace lanefold::detail {

// Whether a kernel turns the keys into integer scores, and compares those.
template <class Key, class Order>
inline constexpr bool has_scores = is_built_in_order<Order, Key, Key> && is_simple_key<Key>;

// What a kernel's shape takes from its types.
struct top_k_keys {
  int bytes;
  bool has_scores;

  // How many items a thread has in flight. Each of them costs a copy of a user's order in the code.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int thread_items() const {
    if (has_scores) return bytes <= 4 ? 32 : 16;
    int items = 16;
    while (items > 1 && items * bytes > 64) items /= 2;
    return items;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int candidate_bytes() const { return round_up(bytes, 4) + 4; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int resident_blocks() const { return bytes <= 8 ? 4 : 0; }
};

template <class In, class Segments, class Out, class OutIndices, class Order>
struct top_k_job {
  using key = value_of<In>;

  In in;
  Segments segments;
  Out out;
  OutIndices out_indices;
  Order order;  // The better of two items goes before the other.
  int64 k;

  static LANEFOLD_HOST_DEVICE constexpr top_k_keys keys() { return {sizeof(key), has_scores<key, Order>}; }
};

template <class In, class Segments, class Out, class OutIndices, class Order>
inline constexpr int least_resident_blocks<top_k_job<In, Segments, Out, OutIndices, Order>> =
    top_k_job<In, Segments, Out, OutIndices, Order>::keys().resident_blocks();

template <class Side>
LANEFOLD_HOST_DEVICE fixed_borders borders_of(whole_input, int64 item_count) {
  return {fixed_segments(item_count), item_count};
}

LANEFOLD_CALLS_USER_CODE
template <class Side, class Offsets>
LANEFOLD_HOST_DEVICE void check_holds_k(const offset_segments<Offsets>& segments, int64 segment, int64 k,
                                        int64 item_count) {
  const auto begin = Side::read(segments.offsets, segment);
  const auto end = Side::read(segments.offsets, segment + 1);
  if (!check_segment(segment, begin, end, item_count)) return;
  const int64 length = static_cast<int64>(end) - static_cast<int64>(begin);
  if (length < k) report({fault_kind::short_segment, segment, length, k});
}

struct top_k_piece {
  int64 segment;
  index_range segment_items;
  index_range items;
};

template <class Borders>
LANEFOLD_HOST_DEVICE index_range items_of_segment(const Borders& borders, int64 segment) {
  return {borders.begin_of(segment), borders.begin_of(segment + 1)};
}

// For a segment that exists, this takes fewer instructions.
LANEFOLD_HOST_DEVICE index_range items_of_segment(const fixed_borders& borders, int64 segment) {
  const int64 first = segment * borders.length;
  return {first, smaller(first + borders.length, borders.items.end)};
}

template <class Borders>
LANEFOLD_HOST_DEVICE top_k_piece piece_of(const Borders& borders, int64 segment, index_range slice) {
  const index_range all = items_of_segment(borders, segment);
  return {segment, all, {larger(all.first, slice.first), smaller(all.end, slice.end)}};
}

// Calls visit(piece) for each piece of the slice that has items. next_from(segment) may skip some segments.
LANEFOLD_CALLS_USER_CODE
template <class Borders, class Skip, class Visitor>
LANEFOLD_HOST_DEVICE void for_each_piece(const Borders& borders, index_range slice, const Skip& next_from,
                                         const Visitor& visit) {
  int64 segment = borders.segment_of(slice.first, {0, borders.segment_count});
  LANEFOLD_KEEP_ROLLED
  for (int64 done = slice.first; done < slice.end; ++segment) {
    segment = next_from(segment);
    if (segment >= borders.segment_count) return;
    const top_k_piece piece = piece_of(borders, segment, slice);
    // Bad offsets can make pieces overlap. No item is visited twice, so they cost no more than good ones.
    if (done <= piece.items.first && piece.items.first < piece.items.end) visit(piece);
    done = larger(done, piece.segment_items.end);
  }
}

// Likewise for the pieces at the slice's two ends. No other piece's segment can reach into another slice.
LANEFOLD_CALLS_USER_CODE
template <class Borders, class Visitor>
LANEFOLD_HOST_DEVICE void for_each_outer_piece(const Borders& borders, index_range slice,
                                               const Visitor& visit) {
  LANEFOLD_KEEP_ROLLED
  for (int side = 0; side < 2 && slice.first < slice.end; ++side) {
    const int64 item = side == 0 ? slice.first : slice.end - 1;
    const int64 segment = borders.segment_of(item, {0, borders.segment_count});
    if (segment == borders.segment_count) return;
    const top_k_piece piece = piece_of(borders, segment, slice);
    if (piece.items.first > item || item >= piece.items.end) continue;
    visit(piece);
    slice.first = piece.items.end;
  }
}

struct top_k_slices {
  int64 item_count;
  int64 slice_items;
  int64 k;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 count() const {
    return divide_up(item_count, slice_items);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr index_range items_of(int64 slice) const {
    return {smaller(slice * slice_items, item_count), smaller((slice + 1) * slice_items, item_count)};
  }

  // A buffer of lists has this many entries for each slice: enough for the lists of its two outer pieces.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 room() const { return smaller(slice_items, 2 * k); }

  // Where a buffer has the list of the items from `first` on. A merged list may run on into later slices.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 list_at(int64 first) const {
    return first / slice_items * room() + smaller(first % slice_items, k);
  }
};

// Which of a stratum's places a sample takes. They are spread evenly and have no period, so that neither a
// trend nor a period in the items misleads it.
LANEFOLD_HOST_DEVICE int place_in_stratum(uint32 stratum, uint32 places) {
  constexpr uint32 golden_ratio = 0x9e37'79b9;
  const uint32 fraction = stratum * golden_ratio;
  return static_cast<int>(uint64{fraction} * places >> 32);
}

// The shared memory of a block, or of a team of lanes, begins with the number of its candidates.
inline constexpr int candidate_count_bytes = 16;

// A team of lanes takes a short segment, with up to this many items for each lane.
inline constexpr int team_lane_items = 16;

LANEFOLD_HOST_DEVICE bool is_for_team(index_range segment_items, int lanes) {
  return segment_items.end - segment_items.first <= lanes * team_lane_items;
}

// No more than k of its lanes have candidates.
LANEFOLD_HOST_DEVICE constexpr int team_bytes(top_k_keys keys, int k) {
  return candidate_count_bytes + k * team_lane_items * keys.candidate_bytes();
}

}  // namespace lanefold::detail
