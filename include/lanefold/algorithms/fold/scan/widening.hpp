// The last pass of a scan whose items are staged narrower than its accumulators. The results have no room in
// their place, so the warp goes through them in coalesced packets, and writes each from registers.
#pragma once

#include <lanefold/algorithms/fold/fold_kernel.hpp>
#include <lanefold/algorithms/fold/scan/job.hpp>

namespace lanefold::detail {

// Scans a packet in each lane, of which the first `count` items exist, from the warp's `sum` on. Every lane
// must call it.
template <bool Exclusive, class T, class Item, int Length, class Combine>
LANEFOLD_DEVICE packet<T, Length> scan_packets(const packet<Item, Length>& items, int count, partial<T>& sum,
                                               const Combine& combine) {
  const int my_count = count - lane_index() * Length;
  const int lanes = divide_up(count, Length);
  partial<T> mine{sum.value, sum.exists && lane_index() == 0};
  const partial<T> first = mine;
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) {
    if (item < my_count) mine = combine.append(mine, detail::convert<T>(items[item]));
  }
  const T through = warp_scan<true>(mine.value, lanes, combine);
  const partial<T> earlier_lanes{detail::shuffle(through, lane_index() - 1), true};

  partial<T> before = lane_index() == 0 ? first : earlier_lanes;
  const auto results = make_packet<T, Length>([&](int item) {
    const T previous = before.value;
    if (item < my_count) before = combine.append(before, detail::convert<T>(items[item]));
    return Exclusive ? previous : before.value;
  });
  sum = {detail::shuffle(before.value, lanes - 1), true};
  return results;
}

// Writes the prefixes of a staged warp tile, and gives the fold through its last item. `results` has room for
// a packet of each lane. Every lane must call it, with the same `sum`.
template <bool Exclusive, class T, class Item, class Out, class Combine>
LANEFOLD_DEVICE partial<T> scan_widening(const staged_items<Item>& staged, const staged_items<T>& results,
                                         const warp_tile& warp_items, const Out& out, partial<T> sum,
                                         const Combine& combine) {
  constexpr int length = widened_packet_bytes / sizeof(T);
  constexpr int step = warp_lanes * length;
  const int my_offset = lane_index() * length;
  const bool is_aligned = items_before_packet<length>(out, warp_items.first) == 0;
  const int whole_steps_end = is_aligned ? warp_items.count / step * step : 0;
  int done = 0;
  LANEFOLD_KEEP_ROLLED
  for (; done < whole_steps_end; done += step) {
    const auto items = staged.template load<length>(done + my_offset);
    access::store(out, warp_items.first + done + my_offset, scan_packets<Exclusive>(items, step, sum, combine));
  }

  // Other results pass through shared memory, where packets are cut again to suit the output.
  LANEFOLD_KEEP_ROLLED
  for (; done < warp_items.count; done += step) {
    const int count = smaller(warp_items.count - done, step);
    const auto items = staged.template load<length>(done + my_offset);
    results.store(my_offset, scan_packets<Exclusive>(items, count, sum, combine));
    store_tile(results, {warp_items.first + done, count, false}, out);
    sync_warp();
  }
  return sum;
}

}  // namespace lanefold::detail
