// A fold of sorted groups. The sort's launches come first, and then the reduce's. For numbered groups, one
// more writes each group's result to its place.
#pragma once

#include <lanefold/algorithms/fold/segmented/reduce_by_keys.hpp>
#include <lanefold/algorithms/group/sorted/job.hpp>
#include <lanefold/algorithms/sort/radix_sort/kernel.hpp>

namespace lanefold::detail {

LANEFOLD_DEVICE tiling tiles_of_reduce(const tiling& tiles, uint64* tree) {
  const later_launches later = later_launches::of(tiles);
  const int64 warp_tiles =
      divide_up<int64>(larger<int64>(tiles.item_count, 1), warp_lanes * later.items_per_thread);
  tiling own = tiles;
  own.items_per_thread = later.items_per_thread;
  own.last_tile_warps = static_cast<int>((warp_tiles - 1) % max_block_warps) + 1;
  own.records = tree;
  return own;
}

template <class T, class Groups, class In, class... Parts, class Tiling>
LANEFOLD_DEVICE void run_kernel(const sorted_groups_job<T, Groups, In, Parts...>& job, const Tiling& tiles) {
  using Key = typename group_key<Groups>::type;
  using Item = value_of<In>;
  const int64 count = tiles.item_count;
  int64 runs = 0;
  if constexpr (!are_keyed<Groups>) runs = most_runs(count, job.groups.size());
  const sorted_layout layout(count, runs, sizeof(Key), sizeof(Item), sizeof(T));
  uint8* const scratch =
      reinterpret_cast<uint8*>(tiles.records) + -address_of(tiles.records) % buffer_alignment;
  const sorted_arrays<Key, Item, T> arrays{
      reinterpret_cast<Key*>(scratch), reinterpret_cast<Item*>(scratch + layout.items),
      reinterpret_cast<Key*>(scratch + layout.run_keys), reinterpret_cast<T*>(scratch + layout.folds),
      reinterpret_cast<int64*>(scratch + layout.run_count)};
  auto* const tree = reinterpret_cast<uint64*>(scratch + layout.tree);
  const later_launches later = later_launches::of(tiles);

  wait_for_earlier_kernels();
  if (tiles.step < later.reduce_step) {
    const auto tree_words =
        static_cast<int64>(records_below(tiles.tree_levels, later.tile_count, tiles.fan_out_bits) *
                           record_words(max_summary_bytes(sizeof(T))));
    if (tiles.step + 1 == later.reduce_step) {
      for (int64 word = launch_thread_index(); word < tree_words; word += launch_threads(tiles))
        tree[word] = 0;
    }
    Tiling own = tiles;
    own.records = tree + tree_words;
    return run_kernel(sort_of<in_kernel>(job, arrays), own);
  }
  if (tiles.phase != folding_phase) return;
  if (tiles.step == later.reduce_step) {
    run_kernel(reduce_of(job, arrays, count), tiles_of_reduce(tiles, tree));
  } else if constexpr (!are_keyed<Groups>) {
    if (has_strays(arrays, job.groups.size()))
      report_stray<in_kernel>(job.groups, launch_thread_index(), count, launch_threads(tiles));
    for (int64 group = launch_thread_index(); group < job.groups.size(); group += launch_threads(tiles)) {
      check_group(job.groups, group);
      write_group<in_kernel>(job, arrays, group);
    }
  }
}

}  // namespace lanefold::detail
