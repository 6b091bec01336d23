// Lists ranges in their order without sorting them. Each marks its first item in a bitmap, and its place in
// the list is the number of marks before that. A range with another's mark inside it overlaps that one.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/algorithms/sort/ranges/job.hpp>
#include <lanefold/collectives/fold.hpp>

namespace lanefold::detail {

template <class Ranges>
class range_lister {
  static constexpr int word_items = listing_layout::items_per_mark_word;

 public:
  LANEFOLD_DEVICE range_lister(const Ranges& ranges, const tiling& tiles)
      : ranges_(ranges), tiles_(tiles), layout_{tiles.item_count, ranges.count} {}

  [[nodiscard]] LANEFOLD_DEVICE int64* offsets() const {
    return reinterpret_cast<int64*>(tiles_.records + layout_.offsets());
  }
  [[nodiscard]] LANEFOLD_DEVICE uint64* free_scratch() const { return tiles_.records + layout_.size(); }

  LANEFOLD_DEVICE void clear() const {
    for_each_index(layout_.mark_words(), [&](int64 word) { marks()[word] = 0; });
    for_each_index(2 * ranges_.count, [&](int64 at) { offsets()[at] = tiles_.item_count; });
  }

  LANEFOLD_DEVICE void mark() const {
    for_each_index(ranges_.count, [&](int64 range) {
      check_range<in_kernel>(ranges_, range, tiles_.item_count);
      const index_range items = items_of<in_kernel>(ranges_, range, tiles_.item_count);
      const uint64 bit = uint64{1} << items.first % word_items;
      if (items.first < items.end && (atomic_or(marks() + items.first / word_items, bit) & bit) != 0)
        report({fault_kind::segments_overlap, range, items.first});
    });
  }

  // The high half of a word gets the number of marks before it in its chunk.
  LANEFOLD_DEVICE void count_marks() const {
    LANEFOLD_KEEP_ROLLED
    for (int64 chunk = launch_thread_index() / warp_lanes; chunk < layout_.chunks();
         chunk += launch_threads(tiles_) / warp_lanes) {
      const int64 first = chunk * layout_.chunk_words();
      const uint64 sum = scan_in_warp(
          {first, smaller(first + layout_.chunk_words(), layout_.mark_words())},
          [&](int64 word) { return static_cast<uint64>(count_bits(static_cast<uint32>(marks()[word]))); },
          [&](int64 word, uint64 before) { marks()[word] |= before << word_items; });
      if (lane_index() == 0) chunk_sums()[chunk] = sum;
    }
  }

  LANEFOLD_DEVICE void sum_marks() const {
    if (launch_thread_index() >= warp_lanes) return;
    scan_in_warp(
        {0, layout_.chunks()}, [&](int64 chunk) { return chunk_sums()[chunk]; },
        [&](int64 chunk, uint64 before) { chunk_sums()[chunk] = before; });
  }

  LANEFOLD_DEVICE void list() const {
    for_each_index(ranges_.count, [&](int64 range) {
      const index_range items = items_of<in_kernel>(ranges_, range, tiles_.item_count);
      if (items.first == items.end) return;
      const int64 place = marks_before(items.first);
      const auto is_mine_alone = [&](int64 item) { return marks_before(item + 1) == place + 1; };
      const int64 end =
          is_mine_alone(items.end - 1) ? items.end : partition_point(items.first, items.end, is_mine_alone);
      if (end < items.end) report({fault_kind::segments_overlap, range, end});
      offsets()[2 * place] = items.first;
      offsets()[2 * place + 1] = end;
    });
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE uint64* marks() const { return tiles_.records; }
  [[nodiscard]] LANEFOLD_DEVICE uint64* chunk_sums() const { return tiles_.records + layout_.chunk_sums(); }

  [[nodiscard]] LANEFOLD_DEVICE int64 marks_before(int64 item) const {
    const int64 word = item / word_items;
    const int in_word = count_bits(static_cast<uint32>(marks()[word]) & ((1U << item % word_items) - 1));
    return static_cast<int64>(chunk_sums()[word / layout_.chunk_words()] + (marks()[word] >> word_items)) +
           in_word;
  }

  template <class Visitor>
  LANEFOLD_DEVICE void for_each_index(int64 count, const Visitor& visit) const {
    LANEFOLD_KEEP_ROLLED
    for (int64 index = launch_thread_index(); index < count; index += launch_threads(tiles_)) visit(index);
  }

  // An exclusive sum. Gives the total. Every lane must call it.
  template <class Read, class Write>
  static LANEFOLD_DEVICE uint64 scan_in_warp(index_range indices, const Read& read, const Write& write) {
    uint64 sum = 0;
    LANEFOLD_KEEP_ROLLED
    for (int64 first = indices.first; first < indices.end; first += warp_lanes) {
      const int64 index = first + lane_index();
      const uint64 mine = index < indices.end ? read(index) : 0;
      const uint64 through_me = sum + warp_scan(mine, warp_lanes, [](uint64 a, uint64 b) { return a + b; });
      if (index < indices.end) write(index, through_me - mine);
      sum = detail::shuffle(through_me, warp_lanes - 1);
    }
    return sum;
  }

  const Ranges& ranges_;
  const tiling& tiles_;
  listing_layout layout_;
};

template <class Job, class Ranges, class Tiling>
LANEFOLD_DEVICE void run_kernel(const sort_of_ranges<Job, Ranges>& sort, const Tiling& tiles) {
  const range_lister<Ranges> lister(sort.ranges, tiles);
  wait_for_earlier_kernels();
  if (tiles.phase == 0) {
    if (tiles.step == clear_marks_step) return lister.clear();
    if (tiles.step == mark_step) return lister.mark();
    if (tiles.step == count_marks_step) return lister.count_marks();
    if (tiles.step == sum_marks_step) return lister.sum_marks();
    if (tiles.step == list_step) return lister.list();
  }
  Tiling own = tiles;
  own.records = lister.free_scratch();
  run_kernel(sort.by(lister.offsets()), own);
}

}  // namespace lanefold::detail
