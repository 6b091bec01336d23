// A warp's scan of items that its lanes hold in registers, a packet each.
#pragma once

#include <lanefold/collectives/fold.hpp>

namespace lanefold::detail {

// Gives the prefixes of the warp's first `count` items from `sum` on, and carries `sum` through them. If they
// AreWhole, no packet ends early. Every lane must call it, with the same `sum`.
template <bool Exclusive, bool AreWhole, class T, class Item, int Length, class Combine>
LANEFOLD_DEVICE packet<T, Length> scan_packets(const packet<Item, Length>& items, int count, partial<T>& sum,
                                               const Combine& combine) {
  const int my_count = count - lane_index() * Length;
  const int lanes = divide_up(count, Length);
  const auto exists = [&](int item) { return AreWhole || item < my_count; };
  packet<T, Length> values;
  T mine = placeholder<T>();
  if (my_count > 0) {
    mine = values[0] = detail::convert<T>(items[0]);
    LANEFOLD_UNROLL
    for (int item = 1; item < Length; ++item) {
      if (exists(item)) mine = combine(mine, values[item] = detail::convert<T>(items[item]));
    }
  }
  const T through = warp_scan<true>(mine, lanes, combine);
  const partial<T> earlier_lanes{detail::shuffle(through, lane_index() - 1), lane_index() > 0};
  const T total = detail::shuffle(through, lanes - 1);

  auto results = placeholder<packet<T, Length>>();
  if (my_count > 0) {
    partial<T> before = combine.join(sum, earlier_lanes);
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) {
      if (!exists(item)) continue;
      const partial<T> next = combine.append(before, values[item]);
      results[item] = Exclusive ? before.value : next.value;
      before = next;
    }
  }
  sum = combine.append(sum, total);
  return results;
}

}  // namespace lanefold::detail
