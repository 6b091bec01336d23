// Numbers a tile's items so that those of one segment have the same number, and later ones a higher one. An
// item in no segment is a segment by itself.
#pragma once

#include <lanefold/algorithms/fold/segmented/ends.hpp>
#include <lanefold/algorithms/sort/gaps.hpp>
#include <lanefold/collectives/fold.hpp>
#include <lanefold/operators/function_objects.hpp>

namespace lanefold::detail {

// Gives a bit for each of this thread's ItemsPerThread items, set if a segment ends with it. `flags` has a
// byte for each of the warp's items. Every lane must call it.
template <int ItemsPerThread, class Borders>
LANEFOLD_DEVICE uint32 ends_of_thread(const Borders& borders, const warp_tile& warp_items,
                                      const staged_items<uint8>& flags) {
  static_assert(ItemsPerThread < 32);
  const int first = lane_index() * ItemsPerThread;
  const index_range ending = chunk_segments(borders, warp_items, 1, warp_items.count).ending_in(0);
  LANEFOLD_UNROLL
  for (int item = 0; item < ItemsPerThread; ++item) {
    const int64 index = warp_items.first + first + item;
    const bool is_outside = index < borders.items.first || index >= borders.items.end;
    const bool is_in_gap = has_gaps<Borders> && is_gap(borders, borders.segment_of(index, ending));
    flags.set(first + item, is_outside || is_in_gap ? 1 : 0);
  }
  sync_warp();
  for_each_end<true>(borders, ending, warp_items, [&](int64, int last) { flags.set(last, 1); });
  sync_warp();

  uint32 ends = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < ItemsPerThread; ++item) ends |= uint32{flags.get(first + item)} << item;
  return ends;
}

// An item's number is that of the ends before it in the tile.
class segment_numbers {
 public:
  // Every thread must call it, and `memory` is in use until the next barrier.
  LANEFOLD_DEVICE segment_numbers(uint32 ends, uint8* memory) : ends_(ends) {
    const plus add;
    const partial<int> mine{count_bits(ends), true};
    const partial<int> earlier =
        block_scan(mine, block_warps(), staged_items<int>(memory), accumulating<int, plus>{add}).before;
    earlier_ends_ = earlier.exists ? earlier.value : 0;
  }

  // `item` counts from this thread's first.
  [[nodiscard]] LANEFOLD_DEVICE uint32 of(int item) const {
    return static_cast<uint32>(earlier_ends_ + count_bits(ends_ & ((1U << item) - 1)));
  }

 private:
  uint32 ends_;
  int earlier_ends_ = 0;
};

}  // namespace lanefold::detail
