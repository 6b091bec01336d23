// A reduce in one launch that keeps its operands in order. It is the first half of a scan over the totals
// of packets, and only the last tile needs its whole prefix.
#pragma once

#include <lanefold/algorithms/fold/empty_fold.hpp>
#include <lanefold/algorithms/fold/fold_kernel.hpp>
#include <lanefold/algorithms/fold/reduce/job.hpp>

namespace lanefold::detail {

// A packet of short integers cannot overflow a word, and wider sums take twice the instructions.
template <class Item, int Length>
LANEFOLD_DEVICE int32 sum_in_word(const packet<Item, Length>& items) {
  uint32 sum = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) {
    if constexpr (is_same<Item, bool>) {
      add_if(items[item], sum, 1);
    } else {
      sum += convert<int32>(items[item]);
    }
  }
  return static_cast<int32>(sum);
}

template <class T, class Op, class Item, int Length>
LANEFOLD_DEVICE T total_of_packet(const packet<Item, Length>& items, const accumulating<T, Op>& combine) {
  if constexpr (is_sum<Op, T> && is_integer<T> && sizeof(T) > 4 && is_integer<Item> && sizeof(Item) < 4) {
    return convert<T>(sum_in_word(items));
  } else {
    T total = convert<T>(items[0]);
    LANEFOLD_UNROLL
    for (int item = 1; item < Length; ++item) total = combine(total, convert<T>(items[item]));
    return total;
  }
}

// Stages the total of each packet of the warp tile, and gives their number. Every lane must call it.
//
// The input is read as if its first `head` items came last. That aligns the packets of a misaligned
// input, where the operator is exact.
template <int Length, class T, class In, class Combine>
LANEFOLD_DEVICE int stage_packet_totals(const In& in, const tiling& tiles, int head,
                                        const staged_items<T>& staged, const Combine& combine) {
  const warp_tile warp_items = tile_of_warp(tiles, head);
  constexpr bool fits_twice =
      sizeof(T) <= 32 && Length * access::packets<In>().leaf_bytes <= max_packet_bytes;
  constexpr int rows = larger(rows_in_flight<In>(Length), fits_twice ? 2 : 1);
  for_each_packet<Length, rows>(in, warp_items, [&](int offset, const auto& items) {
    staged.set(static_cast<int>(static_cast<uint32>(offset) / Length), total_of_packet(items, combine));
  });

  // At the input's end, fewer items than there are lanes lie outside whole packets.
  const int packets = warp_items.count / Length;
  const int loose_items = tile_of_warp(tiles).count - packets * Length;
  if (loose_items != 0) {
    int64 index = warp_items.first + packets * Length + smaller(lane_index(), loose_items - 1);
    if (index >= tiles.item_count) index -= tiles.item_count;
    const T total = warp_scan(convert<T>(access::load_item(in, index)), loose_items, combine);
    if (lane_index() == loose_items - 1) staged.set(packets, total);
  }
  sync_warp();
  return loose_items != 0 ? packets + 1 : packets;
}

// Stages the values that the warp's threads will fold, and gives their number.
template <class T, int Length, class In, class Out, class Op, class Init>
LANEFOLD_DEVICE int stage_for_reduce(const reduce_job<T, Length, In, Out, Op, Init>& job, const tiling& tiles,
                                     const staged_items<T>& staged) {
  if constexpr (Length == 1) {
    const warp_tile warp_items = tile_of_warp(tiles);
    stage_tile(job.in, warp_items, staged);
    return warp_items.count;
  } else {
    const int head = is_exact<unmarked_type<Op>, T> ? items_before_packet<Length>(job.in, 0) : 0;
    return stage_packet_totals<Length>(job.in, tiles, head < tiles.item_count ? head : 0, staged,
                                       combiner<T>(job.op));
  }
}

template <class T, int Length, class... Parts>
LANEFOLD_DEVICE void run_kernel(const reduce_job<T, Length, Parts...>& job, const tiling& tiles) {
  using carried = carrier<T>;
  const auto combine = combiner<T>(job.op);
  const int totals_per_thread = tiles.items_per_thread / Length;
  const tile_storage<T> storage = storage_of_warp<T>(totals_per_thread);

  wait_for_earlier_kernels();
  if constexpr (!has_init<decltype(job.init)> && reduces_no_items<T, decltype(job.op)>) {
    if (tiles.item_count == 0) return run_empty_kernel(job);
  }
  const thread_items my_totals =
      items_of_thread(totals_per_thread, stage_for_reduce(job, tiles, storage.items));

  // Each thread folds its values, and the block folds those into the tile's total.
  const partial<carried> thread_total =
      thread_fold<1>(storage.carried, my_totals, init_of_thread<T>(job.init, tiles), combine);
  const carried tile_total =
      block_scan(thread_total, warps_with_items(tiles), storage.warp_totals, combine).total;

  // Every tile but the last reads only the levels that it must sum up for its successors.
  const look_back<carried> tree(tiles, storage.level_totals);
  const int levels = is_last_tile(tiles) ? tiles.tree_levels : tree.ancestors_completed();
  const partial<carried> earlier_tiles = tree.exchange(tile_total, levels, combine);
  if (is_last_tile(tiles) && thread_index() == 0) {
    store_result<T>(job.out, combine.append(earlier_tiles, tile_total).value);
  }
}

// This runs if there are no items.
template <class T, int Length, class In, class Out, class Op>
LANEFOLD_DEVICE void run_empty_kernel(const reduce_job<T, Length, In, Out, Op, no_init_t>& job) {
  if (thread_index() == 0) write_empty_fold<in_kernel, T, Op>(job.init, job.out, 0, {fault_kind::no_items});
}

}  // namespace lanefold::detail
