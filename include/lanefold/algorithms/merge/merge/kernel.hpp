// A stable merge by merge path. A block stages its piece of the keys, and each thread merges some of those in
// registers. Values go straight from their input to their output, by where their keys came from.
#pragma once

#include <lanefold/algorithms/merge/merge/job.hpp>
#include <lanefold/algorithms/merge/staged_piece.hpp>

namespace lanefold::detail {

// Whether each thread's part of the left run ends where the next thread's begins, as it must if the runs are
// sorted. Every thread must call it, and it has one barrier.
LANEFOLD_DEVICE bool parts_follow_on(staged_run mine, uint8* memory) {
  constexpr int nowhere = -1;
  const staged_items<staged_run> of_warps(memory);
  const bool is_last_lane = lane_index() == warp_lanes - 1;
  const int next_first = detail::shuffle(mine.first, lane_index() + 1);
  const bool has_gap = ballot(!is_last_lane && next_first != mine.end) != 0;
  if (is_last_lane) of_warps.set(warp_index(), {next_first, has_gap ? nowhere : mine.end});
  sync_block();

  const int warp = smaller(lane_index(), block_warps() - 1);
  const int end = of_warps.get(warp).end;
  const bool follows_on = warp + 1 == block_warps() ? end != nowhere : end == of_warps.get(warp + 1).first;
  return ballot(!follows_on) == 0;
}

// Writes a warp's values. Result i has the one at the piece's offset order[i].
template <class Job>
LANEFOLD_DEVICE void move_merged_values(const Job& job, const path_piece& piece, const warp_tile& results,
                                        const staged_items<uint16>& order) {
  constexpr int rows = Job::shape().items_per_thread();
  const auto place_of = [](int row) { return row * warp_lanes + lane_index(); };
  const auto values = make_packet<typename decltype(job.values)::item, rows>([&](int row) {
    return load_from_piece(job.values, piece, order.get(smaller(place_of(row), results.count - 1)));
  });
  LANEFOLD_UNROLL
  for (int row = 0; row < rows; ++row) {
    if (place_of(row) < results.count)
      access::store_item(job.out, results.first + place_of(row), values[row]);
  }
}

template <class Job>
LANEFOLD_DEVICE void merge_piece_of_inputs(const Job& job, const path_pieces<Job>& pieces) {
  using Key = typename Job::key;
  constexpr path_tile shape = Job::shape();
  constexpr int items_per_thread = shape.items_per_thread();
  constexpr bool moves_values = shape.value_bytes > 0;
  const path_piece piece = pieces.piece(block_index());
  const staged_runs runs = stage_piece(job, pieces, piece);
  const staged_items<Key> staged = staged_keys<Job>();
  const staged_items<uint16> order(shared_memory() + shape.order_at());

  const int first = thread_index() * items_per_thread;
  packet<Key, items_per_thread> merged;
  const staged_run taken = merge_from<items_per_thread>(
      cut_of_thread(job, runs), staged, runs, job.less, [&](int item, const Key& key, int place) {
        merged[item] = key;
        [[maybe_unused]] const int offset =
            place < runs.right.first ? place - runs.left.first : place - runs.right.first + piece.left_count;
        if constexpr (moves_values) order.set(first + item, static_cast<uint16>(offset));
      });

  const bool is_merged = parts_follow_on(taken, shared_memory() + shape.warp_words_at());
  LANEFOLD_UNROLL
  for (int item = 0; item < items_per_thread; ++item) staged.set(first + item, merged[item]);

  // The merge of a piece that is not sorted may have lost items, so that one is written as it came.
  if (!is_merged) {
    LANEFOLD_KEEP_ROLLED
    for (int offset = first; offset < smaller(first + items_per_thread, piece.count); ++offset) {
      staged.set(offset, load_from_piece(job.keys, piece, offset));
      if constexpr (moves_values) order.set(offset, static_cast<uint16>(offset));
    }
  }

  constexpr int warp_items = warp_lanes * items_per_thread;
  const int warp_first = warp_index() * warp_items;
  if (warp_first >= piece.count) return;
  const warp_tile results{piece.first.left + piece.first.right + warp_first,
                          smaller(piece.count - warp_first, int{warp_items}), false};
  store_tile(results_of_warp<Job>(), results, job.out_keys);
  if constexpr (moves_values)
    move_merged_values(job, piece, results, staged_items<uint16>(order.address(2 * warp_first)));
}

template <class... Parts>
LANEFOLD_DEVICE void run_kernel(const merge_job<Parts...>& job, const tiling& tiles) {
  const path_pieces<merge_job<Parts...>> pieces(job, tiles);
  wait_for_earlier_kernels();
  if (tiles.step == cutting_step) return pieces.cut();
  merge_piece_of_inputs(job, pieces);
}

}  // namespace lanefold::detail
