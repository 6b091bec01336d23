// A set operation by balanced path. A block stages its piece, and each thread walks through some of it and
// marks the keys to keep. Each warp packs those, and learns by decoupled look-back where they go.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/merge/set/job.hpp>
#include <lanefold/algorithms/merge/staged_piece.hpp>
#include <lanefold/collectives/compaction.hpp>
#include <lanefold/collectives/look_back.hpp>

namespace lanefold::detail {

// Fills `passed` with the key of each of this thread's steps, and gives the marks of those to keep.
template <class Job, class Key, int Steps>
LANEFOLD_DEVICE uint32 walk_set(const Job& job, staged_runs runs, packet<Key, Steps>& passed) {
  const staged_items<Key> staged(shared_memory());
  const int count = runs.left.count() + runs.right.count();
  const int first = smaller(thread_index() * Steps, count);
  const path_cut<int> start = balanced_path(
      first, {runs.left.count(), runs.right.count()},
      [&](int index) { return staged.get(runs.left.first + index); },
      [&](int index) { return staged.get(runs.right.first + index); },
      [&](const Key& a, const Key& b) { return goes_before<in_kernel>(job.less, a, b); });

  // A last step that passes a pair may go one key beyond the stop, as the next thread's cut has too.
  const int stop = runs.left.first + runs.right.first + smaller(first + Steps, count);
  run_cursor<Key> left(staged, runs.left, start.left, runs.right);
  run_cursor<Key> right(staged, runs.right, start.right, runs.left);
  uint32 marks = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < Steps; ++item) {
    const set_step step =
        next_set_step<in_kernel>(job.less, left.has_key(), left.key, right.has_key(), right.key);
    // Keys on the right are chosen only if they can be kept.
    passed[item] = step.passes_left || (Job::keeps & unpaired_right) == 0 ? left.key : right.key;
    add_if((left.place + right.place < stop) & step.is_kept(Job::keeps), marks, 1U << item);
    left.advance_if(step.passes_left, staged);
    right.advance_if(step.passes_right, staged);
  }
  return marks;
}

template <class Job>
LANEFOLD_DEVICE void combine_sets(const Job& job, const path_pieces<Job>& pieces, const tiling& tiles) {
  using Key = typename Job::key;
  constexpr path_tile shape = Job::shape();
  const path_piece piece = pieces.piece(block_index());
  // The last piece is empty if the cut before it took its only key.
  auto passed = zeroed_packet<Key, shape.items_per_thread()>();
  const uint32 marks = piece.count > 0 ? walk_set(job, stage_piece(job, pieces, piece), passed) : 0;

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
  combine_sets(job, pieces, tiles);
}

}  // namespace lanefold::detail
