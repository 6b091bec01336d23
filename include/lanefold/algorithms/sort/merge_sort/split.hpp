// Merge path partitioning: it cuts the merges of one round into a piece for each tile of the result.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/job.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

// Gives the items that may be out of order in the pair of runs that meet at `middle`.
template <class Segments>
LANEFOLD_DEVICE index_range items_to_merge(const Segments& segments, index_range pair, int64 middle,
                                           int64 item_count) {
  if constexpr (is_same<Segments, whole_input>) {
    return pair;
  } else {
    const auto borders = borders_of<in_kernel>(segments, item_count);
    if (middle <= borders.items.first || middle >= borders.items.end) return {middle, middle};
    const int64 segment = borders.segment_of(middle, {0, borders.segment_count});
    if (is_gap(borders, segment)) return {middle, middle};
    const int64 first = clamped(borders.begin_of(segment), pair.first, middle);
    return {first, first == middle ? middle : clamped(borders.begin_of(segment + 1), middle, pair.end)};
  }
}

// The piece whose results lie in `tile`. Sets `is_broken` if its two ends cross. Every lane must call it, for
// consecutive tiles, and the last one gets no piece.
template <class Job, class Keys>
LANEFOLD_DEVICE merge_piece find_piece(const Job& job, const Keys& keys, index_range tile, int64 run_items,
                                       int64 item_count, uint64& is_broken) {
  using Key = typename decltype(job.keys)::item;
  const int64 pair_first = tile.first / (2 * run_items) * (2 * run_items);
  const int64 middle = smaller(pair_first + run_items, item_count);
  const index_range merged =
      items_to_merge(job.segments, {pair_first, smaller(middle + run_items, item_count)}, middle, item_count);
  const int64 first = clamped(tile.first, merged.first, merged.end);
  const auto count = static_cast<int>(clamped(tile.end, merged.first, merged.end) - first);

  const auto key_at = [&](int64 index) { return detail::convert<Key>(access::load_item(keys, index)); };
  const auto right_goes_first = [&](int64 left, int64 right) {
    return goes_before<in_kernel>(job.less, key_at(middle + right), key_at(merged.first + left));
  };
  const int64 all_left = middle - merged.first;
  const int64 left =
      count > 0 ? merge_path(first - merged.first, all_left, merged.end - middle, right_goes_first) : 0;
  const int64 next_left = detail::shuffle(left, lane_index() + 1);
  if (count == 0 || lane_index() == pieces_per_warp) return {};

  const int64 wanted = (first + count == merged.end ? all_left : next_left) - left;
  const auto left_count = static_cast<int>(clamped<int64>(wanted, 0, count));
  if (left_count != wanted) is_broken = 1;
  return {merged.first + left, middle + (first - merged.first - left), first, left_count, count};
}

}  // namespace lanefold::detail
