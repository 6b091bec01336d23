// A top-k that reads its input once. In the first launch each block streams the pieces of its slice past a
// rising bar. Each later launch is a round of merges, for the segments that span several slices.
#pragma once

#include <lanefold/algorithms/sort/top_k/candidates.hpp>
#include <lanefold/algorithms/sort/top_k/lists.hpp>

namespace lanefold::detail {

template <class Job>
LANEFOLD_DEVICE void list_best(const Job& job, const top_k_lists<in_kernel, Job>& lists,
                               const top_k_piece& piece, int capacity) {
  using Key = typename Job::key;
  candidates<Key, decltype(job.order)> best(job.order, job.k, capacity);
  constexpr int rows = decltype(best)::rows;
  const auto count = static_cast<int>(piece.items.end - piece.items.first);
  LANEFOLD_KEEP_ROLLED
  for (int start = 0; start < count; start += rows * block_threads()) {
    const int first = start + thread_index();
    // A row past the end reads the last item again, which keeps branches out from between the loads.
    const auto items = make_packet<Key, rows>([&](int row) {
      const int offset = smaller(first + row * block_threads(), count - 1);
      return detail::convert<Key>(access::load_item(job.in, piece.items.first + offset));
    });
    uint32 real_rows = 0;
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) real_rows |= first + row * block_threads() < count ? 1U << row : 0;
    best.offer(items, static_cast<uint32>(first), real_rows);
  }
  best.keep_best();

  const auto to = lists.destination_of(piece, piece.items, 0);
  LANEFOLD_KEEP_ROLLED
  for (int rank = thread_index(); rank < best.count(); rank += block_threads()) {
    const candidate<Key> item = best.at(rank);
    lists.put(to, rank, {to_raw(item.key), piece.items.first - piece.segment_items.first + item.offset});
  }
}

template <class In, class Segments, class... Parts>
LANEFOLD_DEVICE void run_kernel(const top_k_job<In, Segments, Parts...>& job, const tiling& tiles) {
  using lists_type = top_k_lists<in_kernel, top_k_job<In, Segments, Parts...>>;
  wait_for_earlier_kernels();
  const auto borders = borders_of<in_kernel>(job.segments, tiles.item_count);
  top_k_slices slices{tiles.item_count, divide_up<int64>(tiles.item_count, tiles.tile_count), job.k};
  if constexpr (has_offsets<Segments>) {
    const int64 unchecked = tiles.step == 0 ? borders.segment_count : 0;
    for (int64 segment = launch_thread_index(); segment < unchecked; segment += launch_threads(tiles))
      check_holds_k<in_kernel>(job.segments, segment, job.k, tiles.item_count);
  } else if (tiles.tree_levels == 0) {
    slices.slice_items = round_up(slices.slice_items, borders.length);  // Blocks take whole segments.
  }
  if (job.k == 0) return;
  // After bad offsets some lists were never written, and the order must see only real items.
  if (tiles.step > 0 && tiles.verdict != nullptr && tiles.verdict->exists()) return;

  const lists_type lists(job, slices, reinterpret_cast<typename lists_type::entry*>(tiles.records));
  const index_range slice = slices.items_of(block_index());
  if (tiles.step == 0) {
    const int capacity = block_threads() * tiles.items_per_thread;
    for_each_piece(borders, slice, [&](const top_k_piece& piece) { list_best(job, lists, piece, capacity); });
  } else {
    constexpr int ranks_per_search = 4;
    for_each_outer_piece(borders, slice, [&](const top_k_piece& piece) {
      lists.merge(piece, tiles.step - 1, thread_index(), block_threads(), ranks_per_search);
    });
  }
}

}  // namespace lanefold::detail
