// The last pass of a scan whose items are staged narrower than its accumulators. The results have no room in
// their place, so the warp goes through them in coalesced packets, and writes each from registers.
#pragma once

#include <lanefold/algorithms/fold/fold_kernel.hpp>
#include <lanefold/algorithms/fold/scan/job.hpp>
#include <lanefold/collectives/packet_scan.hpp>

namespace lanefold::detail {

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
    access::store(out, warp_items.first + done + my_offset,
                  scan_packets<Exclusive, true>(items, step, sum, combine));
  }

  // Other results pass through shared memory, where packets are cut again to suit the output.
  LANEFOLD_KEEP_ROLLED
  for (; done < warp_items.count; done += step) {
    const int count = smaller(warp_items.count - done, step);
    const auto items = staged.template load<length>(done + my_offset);
    results.store(my_offset, scan_packets<Exclusive, false>(items, count, sum, combine));
    store_tile(results, {warp_items.first + done, count, false}, out);
    sync_warp();
  }
  return sum;
}

}  // namespace lanefold::detail
