// A reduce in one launch that keeps its operands in order. It is the first half of a scan over the totals
// of packets, and only the last tile needs its whole prefix.
#pragma once

#include <lanefold/algorithms/fold_kernel.hpp>
#include <lanefold/algorithms/reduce/job.hpp>

namespace lanefold::detail {

// Parks the total of each packet of the warp's share. Every lane must call it.
template <int Length, class T, class In, class Combine>
LANEFOLD_DEVICE void park_packet_totals(const In& in, const warp_share& share, const parked_items<T>& parked,
                                        const Combine& combine) {
  for_each_packet<Length, rows_in_flight<In>(Length)>(in, share, [&](int offset, const auto& items) {
    T total = detail::convert<T>(items[0]);
    LANEFOLD_UNROLL
    for (int item = 1; item < Length; ++item) total = combine(total, detail::convert<T>(items[item]));
    parked.set(static_cast<int>(static_cast<uint32>(offset) / Length), total);
  });

  // The input may end in a short packet.
  const int loose_items = share.count % Length;
  if (loose_items != 0) {
    const int64 index = share.first + share.count - loose_items + smaller(lane_index(), loose_items - 1);
    const T total = warp_scan(detail::convert<T>(access::load_item(in, index)), loose_items, combine);
    if (lane_index() == loose_items - 1) parked.set(share.count / Length, total);
  }
  sync_warp();
}

template <class T, int Length, class... Parts>
LANEFOLD_DEVICE void run_kernel(const reduce_job<T, Length, Parts...>& job, const tiling& tiles) {
  const auto combine = combiner<T>(job.op);
  const int run_length = tiles.items_per_thread / Length;
  const tile_storage<T> storage = storage_of_warp<T>(run_length);
  const warp_share share = share_of_warp(tiles);

  if constexpr (Length == 1) {
    park(job.in, share, storage.share);
  } else {
    park_packet_totals<Length>(job.in, share, storage.share, combine);
  }

  // Fold each thread's run, then the runs into the tile's total.
  const lane_run run = run_of_lane(run_length, divide_up(share.count, Length));
  const partial<T> run_total = fold_run<1>(storage.share, run, init_of_thread<T>(job.init), combine);
  const T tile_total = block_scan(run_total, warps_with_items(tiles), storage.warp_totals, combine).total;

  // Any other tile reads only the levels that it must sum up for its successors.
  const look_back<T> tree(tiles, storage.level_totals);
  const int levels = is_last_tile(tiles) ? tiles.tree_levels : tree.ancestors_completed();
  const partial<T> earlier_tiles = tree.exchange(tile_total, levels, combine);
  if (is_last_tile(tiles) && thread_index() == 0) {
    access::store_item(job.out, 0, combine.append(earlier_tiles, tile_total).value);
  }
}

}  // namespace lanefold::detail
