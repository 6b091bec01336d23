// A set operation by balanced path. A block stages its piece, and each thread walks through some of it and
// marks the keys to keep. Each warp packs those, and learns by decoupled look-back where they go.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/merge/set/job.hpp>
#include <lanefold/algorithms/merge/staged_piece.hpp>
#include <lanefold/collectives/compaction.hpp>
#include <lanefold/collectives/look_back.hpp>

namespace lanefold::detail {

// The parts of both runs that this thread walks through. A real key lies at the end of each, so that a walk
// can read that far. Every thread must call it, and it has one barrier.
template <class Job>
LANEFOLD_DEVICE staged_runs parts_of_thread(const Job& job, staged_runs runs) {
  const staged_items<typename Job::key> staged = staged_keys<Job>();
  const staged_items<path_cut<int>> cuts(shared_memory() + Job::shape().thread_cuts_at());
  const path_cut<int> first = cut_of_thread(job, runs);
  cuts.set(thread_index(), first);
  if (thread_index() == 0) {
    const auto spare = staged.get(runs.left.count() > 0 ? runs.left.first : runs.right.first);
    if (runs.left.end < runs.right.first) staged.set(runs.left.end, spare);
    staged.set(runs.right.end, spare);
  }
  sync_block();

  path_cut<int> end{runs.left.count(), runs.right.count()};
  if (thread_index() + 1 < Job::shape().threads()) end = cuts.get(thread_index() + 1);
  return {{runs.left.first + first.left, runs.left.first + end.left},
          {runs.right.first + first.right, runs.right.first + end.right}};
}

// Fills `passed` with the key of each of this thread's steps, and gives the marks of those to keep.
template <class Job, class Key, int Steps>
LANEFOLD_DEVICE uint32 walk_set(const Job& job, staged_runs runs, packet<Key, Steps>& passed) {
  const staged_items<Key> staged = staged_keys<Job>();
  const staged_runs mine = parts_of_thread(job, runs);
  const key_place<Key> left_end(mine.left.end);
  const key_place<Key> right_end(mine.right.end);
  key_place<Key> left(mine.left.first);
  key_place<Key> right(mine.right.first);
  Key left_key = left.get(staged);
  Key right_key = right.get(staged);
  uint32 marks = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < Steps; ++item) {
    const set_step step =
        next_set_step<in_kernel>(job.less, left < left_end, left_key, right < right_end, right_key);
    // Keys on the right are chosen only if they can be kept.
    passed[item] = step.passes_left || (Job::keeps & unpaired_right) == 0 ? left_key : right_key;
    add_if(step.is_kept(Job::keeps), marks, 1U << item);
    left.advance_if(step.passes_left);
    right.advance_if(step.passes_right);
    if (step.passes_left) left_key = left.get(staged);
    if (step.passes_right) right_key = right.get(staged);
  }
  return marks;
}

// Puts the marked keys among this warp's results, after `earlier` others. Every lane must call it.
template <class Job, class Key, int Steps>
LANEFOLD_DEVICE void pack_results(const packet<Key, Steps>& passed, uint32 marks, int earlier) {
  const staged_items<Key> staged = staged_keys<Job>();
  key_place<Key> place(warp_index() * warp_lanes * Steps + earlier);
  LANEFOLD_UNROLL
  for (int item = 0; item < Steps; ++item) {
    if (!is_marked(marks, item)) continue;
    place.set(staged, passed[item]);
    place.advance_if(true);
  }
  sync_warp();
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
  pack_results<Job>(passed, marks, in_warp.before);

  const tiling tree_tiles = tagged_items<input_cut>::after(cut_records(tiles.tile_count), tiles);
  const look_back<int64> tree(tree_tiles, staged_items<int64>(shared_memory() + shape.level_words_at()));
  const int64 earlier_tiles =
      tree.exchange(in_tile, tiles.tree_levels, accumulating<int64, plus>{plus{}}).value;

  const int64 first = earlier_tiles + earlier_warps;
  const staged_items<Key> results = results_of_warp<Job>();
  // Whole packets of the output would be misaligned in shared memory, and meet bank conflicts.
  store_each(job.out.items, first, job.room_for(first, in_warp.total),
             [&](int index) { return results.get(index); });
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
