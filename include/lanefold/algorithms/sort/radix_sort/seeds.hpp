// The start of a radix sort: it clears the scratch, and lists the input or its segments as work.
#pragma once

#include <lanefold/algorithms/fold/segment_faults.hpp>
#include <lanefold/algorithms/sort/radix_sort/sample.hpp>

namespace lanefold::detail {

LANEFOLD_DEVICE void clear_header(const work_lists& lists) {
  static_assert(max_radix_levels <= digit_values);
  radix_header& header = lists.header();
  if (thread_index() == 0) header.has_bad_offsets = header.task_count = 0;
  if (thread_index() < max_radix_levels)
    header.level_sizes[thread_index()] = header.tiles_taken[thread_index()] = 0;
  sync_block();
}

// Only as many as the items need, which by a future count may be far fewer than there is room for.
LANEFOLD_DEVICE void clear_tallies_and_records(const work_lists& lists, const tiling& tiles) {
  const auto clear = [&](int64 offset, int64 bytes) {
    constexpr int64 word_bytes = sizeof(uint64);
    for (int64 word = launch_thread_index(); word < bytes / word_bytes; word += launch_threads(tiles))
      tiles.records[offset / word_bytes + word] = 0;
  };
  const int64 whole_tiles = tiles.item_count / lists.shape().items();
  clear(lists.layout().records(), radix_layout::bytes_of<uint64[digit_values]>(whole_tiles));
  clear(lists.layout().tallies(), radix_layout::bytes_of<shared_tally>(tiles.tile_count));
}

// Gives whether this thread's share of the offsets is good.
template <class Borders>
LANEFOLD_DEVICE bool has_good_offsets([[maybe_unused]] const Borders& borders,
                                      [[maybe_unused]] const tiling& tiles) {
  if constexpr (Borders::allows_empty) {
    for (int64 segment = launch_thread_index(); segment < borders.segment_count;
         segment += launch_threads(tiles)) {
      if (!check_segment(segment, access::load_item(borders.offsets, segment),
                         access::load_item(borders.offsets, segment + 1), tiles.item_count))
        return false;
    }
  }
  return true;
}

struct enclosing_segment {
  int64 number;
  index_range items;
};

// An item in no segment is one by itself.
template <class Borders>
LANEFOLD_DEVICE enclosing_segment segment_around(const Borders& borders, int64 item) {
  if (item < borders.items.first) return {0, {item, item + 1}};
  if (item >= borders.items.end) return {borders.segment_count, {item, item + 1}};
  const int64 number = borders.segment_of(item, {0, borders.segment_count - 1});
  if (is_gap(borders, number)) return {number, {item, item + 1}};
  return {number, {borders.begin_of(number), borders.begin_of(number + 1)}};
}

// Lists the segments that begin in a window. All but the last end in it too, and so fit one tile.
template <class Borders>
LANEFOLD_DEVICE void seed_window(const work_lists& lists, const Borders& borders, index_range window,
                                 sort_place place, key_bounds bounds) {
  const enclosing_segment front = segment_around(borders, window.first);
  const enclosing_segment back = segment_around(borders, window.end - 1);
  const int64 first = front.items.first < window.first ? larger(front.items.end, window.first) : window.first;
  if (back.items.first < first) return;
  const bool has_company = back.items.first > first && back.items.end - first <= lists.shape().items();
  const int64 end = has_company ? back.items.end : smaller(back.items.first, window.end);
  lists.add_task({first, end}, place, {front.number, back.number + 1});
  if (!has_company) lists.add(back.items, place, bounds, 0);
}

// Every thread must call it.
template <class Keys, class Values, class Segments>
LANEFOLD_DEVICE void seed(const radix_sort_job<Keys, Values, Segments>& job, const work_lists& lists,
                          const tiling& tiles) {
  using Key = typename Keys::item;
  const int64 count = tiles.item_count;
  const key_bounds bounds{0, 0, key_word<Key>::index_of(job.order.end - 1)};
  if (block_index() == 0)
    key_sampler<Key>::sample(job.keys.in, count, {job.order, bounds.word}, lists.header().sample);
  clear_tallies_and_records(lists, tiles);
  if constexpr (is_same<Segments, whole_input>) {
    if (block_index() > 0) return;
    clear_header(lists);
    if (thread_index() == 0) lists.add({0, count}, Keys::first_place, bounds, 0);
  } else {
    const auto borders = borders_of<in_kernel>(job.segments, count);
    if (!has_good_offsets(borders, tiles)) lists.header().has_bad_offsets = 1;
    // A window is a little short of a tile, which most likely leaves room for its last segment's end. The
    // last blocks take the windows, since the first is busy.
    const int64 window_items = lists.shared_tile_items() / 16 * 15;
    LANEFOLD_KEEP_ROLLED
    for (int64 first = (launch_threads(tiles) - 1 - launch_thread_index()) * window_items; first < count;
         first += launch_threads(tiles) * window_items)
      seed_window(lists, borders, {first, smaller(first + window_items, count)}, Keys::first_place, bounds);
  }
}

}  // namespace lanefold::detail
