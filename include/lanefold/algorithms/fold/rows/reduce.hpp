// A reduce along rows. Lanes fold long packets in registers, and join them in order by shuffles.
#pragma once

#include <lanefold/algorithms/fold/fold_kernel.hpp>
#include <lanefold/algorithms/fold/fold_types.hpp>
#include <lanefold/algorithms/fold/rows/row_tiles.hpp>

namespace lanefold::detail {

// Folds `count` items from `first` on, of which a packet holds at least one.
template <class T, int Length, class In, class Combine>
LANEFOLD_DEVICE T fold_packet(const In& in, int64 first, int count, int64 item_count,
                              const Combine& combine) {
  // A packet that would pass the end is loaded so that it ends there, and its first items are left out.
  const int skipped = larger(Length - count, 0);
  const int64 origin = first - skipped;
  const bool has_margin = origin >= margin_items && origin + Length + margin_items <= item_count;
  const auto items = access::load(in, packet_rows<Length, 1>{origin, {0}, has_margin})[0];
  if (skipped == 0) {
    T sum = detail::convert<T>(items[0]);
    LANEFOLD_UNROLL
    for (int item = 1; item < Length; ++item) sum = combine(sum, detail::convert<T>(items[item]));
    return sum;
  }
  T sum = detail::convert<T>(items[Length > 1 ? 1 : 0]);
  LANEFOLD_UNROLL
  for (int item = 2; item < Length; ++item) {
    const T next = detail::convert<T>(items[item]);
    sum = item > skipped ? combine(sum, next) : next;
  }
  return sum;
}

// Each group of `tiles.lines.lanes` lanes folds its `count` items, which gives its first lane the result.
// Every lane must call it.
template <class T, class In, class Combine>
LANEFOLD_DEVICE partial<T> fold_as_group(const In& in, int64 first, int count, const tiling& tiles,
                                         const Combine& combine) {
  constexpr int length = types_of_fold<T, In>().row_packet_length();
  const int lanes = tiles.lines.lanes;
  const int rank = lane_index() & (lanes - 1);
  partial<T> sum;
  LANEFOLD_KEEP_ROLLED
  for (int offset = rank * length; ballot(offset < count) != 0; offset += lanes * length) {
    T mine = placeholder<T>();
    if (offset < count)
      mine = fold_packet<T, length>(in, first + offset, count - offset, tiles.item_count, combine);
    LANEFOLD_KEEP_ROLLED
    for (int distance = 1; distance < lanes; distance *= 2) {
      const T right = detail::shuffle(mine, lane_index() + distance);
      if (rank + distance < lanes && offset + distance * length < count) mine = combine(mine, right);
    }
    if (rank == 0 && offset < count) sum = combine.append(sum, mine);
  }
  return sum;
}

template <class T, class Segments, class... Parts>
LANEFOLD_DEVICE void fold_rows(const segmented_job<T, fold_kind::reduce, Segments, Parts...>& job,
                               const tiling& tiles) {
  const auto combine = combiner<T>(job.op);
  const auto borders = borders_of<in_kernel>(job.segments, tiles.item_count);
  const bool takes_tiles = tiles.lines.tiles > 0;
  const int64 row = takes_tiles ? block_index() / tiles.lines.tiles
                                : launch_thread_index() >> count_bits(tiles.lines.lanes - 1);
  warp_tile mine{borders.begin_of(row), 0, false};
  tiling of_row = tiles;
  if (takes_tiles) {
    of_row = tiles_of_row<T>(tiles, borders, row);
    if (tile_index(of_row) >= of_row.tile_count) return;
    mine = tile_of_warp(of_row).moved_by(mine.first);
  } else {
    mine.count = static_cast<int>(borders.begin_of(row + 1) - mine.first);
  }
  partial<T> sum = fold_as_group<T>(job.in, mine.first, mine.count, tiles, combine);

  // The tiles of a long row meet as those of a flat reduce do.
  if (takes_tiles) {
    const tile_storage<T> storage = storage_of_warp<T>(0);
    const T total = block_scan(sum, warps_with_items(of_row), storage.warp_totals, combine).total;
    const look_back<T> tree(of_row, storage.level_totals);
    const int levels = is_last_tile(of_row) ? of_row.tree_levels : tree.ancestors_completed();
    const partial<T> earlier_tiles = tree.exchange(total, levels, combine);
    if (!is_last_tile(of_row) || thread_index() != 0) return;
    sum = combine.append(earlier_tiles, total);
  }
  if (sum.exists)
    store_result<T>(job.out, combine.append(segment_start<T>(job.init, row), sum.value).value, row);
}

}  // namespace lanefold::detail
