// The start of a radix sort: it clears the scratch, and lists the input or its segments as work.
#pragma once

#include <lanefold/algorithms/fold/segment_faults.hpp>
#include <lanefold/algorithms/sort/radix_sort/varying_bits.hpp>
#include <lanefold/algorithms/sort/radix_sort/work_lists.hpp>

namespace lanefold::detail {

LANEFOLD_DEVICE void clear_header(const work_lists& lists) {
  static_assert(max_radix_levels <= digit_values);
  radix_header& header = lists.header();
  if (thread_index() == 0) header.has_bad_offsets = header.task_count = 0;
  if (thread_index() < max_radix_levels)
    header.level_sizes[thread_index()] = header.tiles_taken[thread_index()] = 0;
  sync_block();
}

LANEFOLD_DEVICE void clear_tallies_and_records(const work_lists& lists, const tiling& tiles) {
  constexpr int64 word_bytes = sizeof(uint64);
  const int64 end = lists.layout().buckets(0) / word_bytes;
  for (int64 word = radix_layout::tallies() / word_bytes + launch_thread_index(); word < end;
       word += launch_threads(tiles))
    tiles.records[word] = 0;
}

// Guesses from a sample where the bits that vary end. Every thread must call it.
template <class In>
LANEFOLD_DEVICE int guess_top(const In& in, const radix_order& order, int64 count) {
  using Key = value_of<In>;
  if constexpr (key_window<Key>::holds_key) {
    // The odd shifts keep the sample from falling into step with the data.
    const int64 stride = count / digit_values;
    const int64 index = thread_index() * stride + thread_index() * 37 % stride;
    seen_bits<radix_word<Key>> seen;
    seen.add(key_window<Key>(order, order.end)(access::load_item(in, index)));
    const int top = bit_width(seen.of_block(scan_memory(0)).varying());
    return larger(top, smaller(order.begin + digit_bits, order.end));
  } else {
    return order.end;
  }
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
  return {number, {borders.begin_of(number), borders.begin_of(number + 1)}};
}

// Lists the segments that begin in a window. All but the last end in it too, and so fit one tile.
template <class Borders>
LANEFOLD_DEVICE void seed_window(const work_lists& lists, const Borders& borders, index_range window, int top) {
  const enclosing_segment front = segment_around(borders, window.first);
  const enclosing_segment back = segment_around(borders, window.end - 1);
  const int64 first = front.items.first < window.first ? larger(front.items.end, window.first) : window.first;
  if (back.items.first < first) return;
  const bool has_company = back.items.first > first && back.items.end - first <= lists.layout().tile.items();
  const int64 end = has_company ? back.items.end : smaller(back.items.first, window.end);
  lists.add_task({first, end}, sort_place::input, {front.number + 1, back.number + 1});
  if (!has_company) lists.add(back.items, sort_place::input, top, 0);
}

// The block for the whole input has cleared the header. Every thread must call it.
template <class Job>
LANEFOLD_DEVICE void seed(const Job& job, const work_lists& lists, const tiling& tiles) {
  const int64 count = tiles.item_count;
  clear_tallies_and_records(lists, tiles);
  if constexpr (is_same<decltype(job.segments), whole_input>) {
    if (block_index() > 0) return;
    clear_header(lists);
    const int top = count > digit_values ? guess_top(job.keys.in, job.order, count) : job.order.end;
    if (thread_index() == 0) lists.add({0, count}, sort_place::input, top, 0);
  } else {
    const auto borders = borders_of<in_kernel>(job.segments, count);
    if (!has_good_offsets(borders, tiles)) lists.header().has_bad_offsets = 1;
    const int64 window_items = lists.layout().window_items();
    if (int64{block_index()} * digit_values * window_items >= count) return;
    const int top = guess_top(job.keys.in, job.order, count);
    LANEFOLD_KEEP_ROLLED
    for (int64 first = launch_thread_index() * window_items; first < count;
         first += launch_threads(tiles) * window_items)
      seed_window(lists, borders, {first, smaller(first + window_items, count)}, top);
  }
}

}  // namespace lanefold::detail
