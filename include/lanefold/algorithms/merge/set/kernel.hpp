// A set operation by balanced path. A block stages its piece, and each thread walks through some of it and
// marks the keys to keep. Each warp packs those, and learns by decoupled look-back where they go.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/merge/pieces.hpp>
#include <lanefold/algorithms/merge/set/job.hpp>
#include <lanefold/collectives/compaction.hpp>
#include <lanefold/collectives/look_back.hpp>

namespace lanefold::detail {

// Fills `passed` with the key of each of this thread's steps, and gives the marks of those to keep.
template <class Job, class Key, int Steps>
LANEFOLD_DEVICE uint32 walk_set(const Job& job, const staged_items<Key>& staged, const path_piece& piece,
                                packet<Key, Steps>& passed) {
  const int first = smaller(thread_index() * Steps, piece.count);
  const path_cut<int> start = balanced_path(
      first, {piece.left_count, piece.count - piece.left_count}, [&](int index) { return staged.get(index); },
      [&](int index) { return staged.get(piece.left_count + index); },
      [&](const Key& a, const Key& b) { return goes_before<in_kernel>(job.less, a, b); });

  // A last step that passes a pair may go one key beyond the stop, as the next thread's cut has too.
  const int stop = piece.left_count + smaller(first + Steps, piece.count);
  int left = start.left;
  int right = piece.left_count + start.right;
  const auto key_at = [&](int offset) { return staged.get(smaller(offset, piece.count - 1)); };
  Key left_key = key_at(left);
  Key right_key = key_at(right);
  uint32 marks = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < Steps; ++item) {
    const set_step step =
        next_set_step<in_kernel>(job.less, left < piece.left_count, left_key, right < piece.count, right_key);
    passed[item] = step.passes_left ? left_key : right_key;
    if (left + right < stop && step.is_kept(Job::keeps)) marks |= 1U << item;
    if (step.passes_left) left_key = key_at(++left);
    if (step.passes_right) right_key = key_at(++right);
  }
  return marks;
}

template <class Job>
LANEFOLD_DEVICE void combine_sets(const Job& job, const path_piece& piece, const tiling& tiles) {
  using Key = typename Job::key;
  constexpr path_tile shape = Job::shape();
  // The last piece is empty if the cut before it took its only key.
  auto passed = zeroed_packet<Key, shape.items_per_thread()>();
  const uint32 marks = piece.count > 0 ? walk_set(job, stage_piece(job, piece), piece, passed) : 0;

  // After this barrier no thread reads the staged keys, so the results can take their place.
  const lane_sums in_warp = sum_lanes(count_bits(marks));
  const staged_items<uint32> warp_sums(shared_memory() + shape.warp_words_at());
  if (lane_index() == 0) warp_sums.set(warp_index(), in_warp.total);
  sync_block();
  const uint32 of_warp = lane_index() < block_warps() ? warp_sums.get(lane_index()) : 0;
  const int64 in_tile = sum_of_lanes(of_warp);
  const int64 earlier_warps = sum_of_lanes(lane_index() < warp_index() ? of_warp : 0);
  const staged_items<Key> results = results_of_warp<Job>();
  int place = in_warp.before;
  LANEFOLD_UNROLL
  for (int item = 0; item < shape.items_per_thread(); ++item) {
    if (is_marked(marks, item)) results.set(place++, passed[item]);
  }

  const tiling tree_tiles = tagged_items<input_cut>::after(cut_records(tiles.tile_count), tiles);
  const look_back<int64> tree(tree_tiles, staged_items<int64>(shared_memory() + shape.level_words_at()));
  const int64 earlier_tiles =
      tree.exchange(in_tile, tiles.tree_levels, accumulating<int64, plus>{plus{}}).value;

  const int64 first = earlier_tiles + earlier_warps;
  if (const int room = job.room_for(first, in_warp.total); room > 0)
    store_tile(results, {first, room, false}, job.out.items);
  if (is_last_tile(tiles) && thread_index() == 0)
    access::store_item(exact_output(job.out_count), 0, smaller(earlier_tiles + in_tile, job.most_results()));
}

template <int Keeps, class... Parts>
LANEFOLD_DEVICE void run_kernel(const set_job<Keeps, Parts...>& job, const tiling& tiles) {
  const path_pieces<set_job<Keeps, Parts...>> pieces(job, tiles);
  wait_for_earlier_kernels();
  if (tiles.step == cutting_step) return pieces.cut();

  const path_piece piece = pieces.piece(block_index());
  if (warp_index() == 0) pieces.prefetch_later(job.keys);
  combine_sets(job, piece, tiles);
}

}  // namespace lanefold::detail
