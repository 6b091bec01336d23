// Stream compaction within a warp. In each round the lanes mark some of their items, a bit for each, and move
// those down in shared memory. No item moves past its round, so the tile is packed where it was staged.
#pragma once

#include <lanefold/collectives/fold.hpp>
#include <lanefold/collectives/round_length.hpp>

namespace lanefold::detail {

// Calls visit(this lane's items) for each round of `count` staged items. Every lane must call it.
template <int Length, class Visitor>
LANEFOLD_DEVICE void for_each_round(int count, const Visitor& visit) {
  LANEFOLD_KEEP_ROLLED
  for (int start = 0; start < count; start += warp_lanes * Length) {
    const int first = start + lane_index() * Length;
    visit(thread_items{first, clamped(count - first, 0, Length)});
    sync_warp();
  }
}

LANEFOLD_DEVICE uint32 all_marked(thread_items mine) { return (1U << mine.count) - 1; }
LANEFOLD_DEVICE bool is_marked(uint32 marks, int item) { return (marks & 1U << item) != 0; }

// The test sees only those items that the lane has.
template <int Length, class Test>
LANEFOLD_DEVICE uint32 mark_where(thread_items mine, const Test& test) {
  uint32 marks = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) {
    if (item < mine.count && test(item)) marks |= 1U << item;
  }
  return marks;
}

struct lane_sums {
  int before;  // Over the lanes before this one.
  int total;
};

// Every lane must call it.
LANEFOLD_DEVICE lane_sums sum_lanes(int mine) {
  const int through = warp_scan<true>(mine, warp_lanes, [](int left, int right) { return left + right; });
  return {through - mine, detail::shuffle(through, warp_lanes - 1)};
}

// Where this lane's marked items go, after the `packed` ones of earlier rounds, which it then adds to. Every
// lane must call it.
LANEFOLD_DEVICE int claim_places(uint32 marks, int& packed) {
  const lane_sums counts = sum_lanes(count_bits(marks));
  packed += counts.total;
  return packed - counts.total + counts.before;
}

// Every lane must call it, and have loaded its items of the round.
template <class T, int Length>
LANEFOLD_DEVICE void pack_marked(const packet<T, Length>& items, uint32 marks, const staged_items<T>& staged,
                                 int place) {
  sync_warp();
  if constexpr (Length == 1) {
    if (marks != 0) staged.set(place, items[0]);
  } else {
    // A moving address takes half the instructions of an index.
    static_assert(!staged_items<T>::is_swizzled);
    uint8* next = staged.address(place * int{sizeof(T)});
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) {
      if (is_marked(marks, item)) staged_items<T>(next).set(0, items[item]);
      next += is_marked(marks, item) ? sizeof(T) : 0;
    }
  }
}

// Writes item_at(i) to out[first + i], for each i below `count`. Unlike store_tile it moves single items, so
// they may come from anywhere. The warp's stores begin at multiples of its size, to fill whole sectors.
template <class Out, class Function>
LANEFOLD_DEVICE void store_each(const Out& out, int64 first, int count, const Function& item_at) {
  constexpr int rows = sizeof(item_at(0)) <= widest_access ? 4 : 1;
  const int skew = static_cast<int>(first & (warp_lanes - 1));
  LANEFOLD_KEEP_ROLLED
  for (int start = lane_index() - skew; start < count; start += rows * warp_lanes) {
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int index = start + row * warp_lanes;
      if (index >= 0 && index < count)
        access::store_item(out, first + start + row * warp_lanes, item_at(index));
    }
  }
}

}  // namespace lanefold::detail
