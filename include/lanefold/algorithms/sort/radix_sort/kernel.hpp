// A radix sort from the most significant digit down. Items that fit a tile are sorted on chip. More are a
// bucket, which is partitioned by its keys into 256 parts, and those are treated in the same way. The input
// or its segments are the first buckets.
//
// A level partitions all the buckets that the one before it left. The launches cover the most levels that the
// keys could need, and those without work return at once. So skew costs passes, and never a wait.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/counts.hpp>
#include <lanefold/algorithms/sort/radix_sort/partition.hpp>
#include <lanefold/algorithms/sort/radix_sort/seeds.hpp>
#include <lanefold/algorithms/sort/radix_sort/tile_sort.hpp>

namespace lanefold::detail {

// This block's tile, where no segment can be longer than one and so nothing is listed.
template <class Keys, class Values, class Segments>
LANEFOLD_DEVICE tile_task task_of_block(const radix_sort_job<Keys, Values, Segments>& job,
                                        const tiling& tiles) {
  [[maybe_unused]] const Segments& segments = job.segments;
  tile_task task{0, static_cast<int>(tiles.item_count), Keys::first_place, false, 0, {}};
  if constexpr (has_fixed_length<Segments>) {
    constexpr radix_tile shape = radix_tile_of<Keys, Values>;
    const int64 items = shape.tile_of_segments(tiles.item_count, smaller(segments.length, tiles.item_count));
    task.first = block_index() * items;
    task.count = static_cast<int>(smaller(items, tiles.item_count - task.first));
  } else if constexpr (has_offsets<Segments>) {
    // This only reports, since any offsets cut one tile into segments.
    has_good_offsets(borders_of<in_kernel>(segments, tiles.item_count), tiles);
    task.segments = {0, segments.count};
  }
  return task;
}

template <class Keys, class Values, class Segments>
LANEFOLD_DEVICE void sort_tiles(const radix_sort_job<Keys, Values, Segments>& job,
                                const sort_items<Keys>& keys, const sort_items<Values>& values,
                                const work_lists& lists, const tiling& tiles) {
  const bool are_listed = lists.layout().levels > 0;
  const uint64 task_count = are_listed ? lists.header().task_count : tiles.tile_count;
  LANEFOLD_KEEP_ROLLED
  for (uint64 number = block_index(); number < task_count; number += tiles.tile_count) {
    const tile_task task = are_listed ? lists.tasks()[number] : task_of_block(job, tiles);
    const uint64 later = number + static_cast<uint64>(tiles.prefetch_tiles);
    if (later > number && later + 1 < task_count) {
      tile_task ahead = task;
      ahead.first += int64{tiles.prefetch_tiles} * task.count;
      if (are_listed) ahead = lists.tasks()[later];
      keys.prefetch_tile(ahead.place, ahead.first, ahead.count);
    }
    radix_tile_sorter<Keys, Values>(keys, values, task).sort(job.order, job.segments);
    sync_block();
  }
}

template <class Keys, class Values, class Segments, class Tiling>
LANEFOLD_DEVICE void run_kernel(const radix_sort_job<Keys, Values, Segments>& job, const Tiling& tiles) {
  constexpr radix_tile shape = radix_tile_of<Keys, Values>;
  const work_lists lists(shape, tiles);
  wait_for_earlier_kernels();
  if (tiles.phase == counting_phase) {
    if (tiles.step == clear_header_step) return clear_header(lists);
    if (tiles.step == seed_step) return seed(job, lists, tiles);
  }
  if (has_offsets<Segments> && lists.layout().levels > 0 && lists.header().has_bad_offsets != 0) return;

  auto* free_scratch = reinterpret_cast<uint8*>(tiles.records) + lists.layout().size();
  const sort_items<Keys> keys(job.keys, tiles.item_count, free_scratch);
  const sort_items<Values> values(job.values, tiles.item_count, free_scratch);
  const int level = (tiles.step - first_level_step) / 2;
  if (tiles.phase == counting_phase) {
    level_counter<Keys, Values>(keys, job.order, lists, level).run(tiles.tile_count);
  } else if (tiles.phase == partition_phase) {
    partition_level(keys, values, job.order, lists, level);
  } else {
    sort_tiles(job, keys, values, lists, tiles);
  }
}

// This runs if a future count turns out to be zero.
template <class Keys, class Values>
LANEFOLD_DEVICE void run_empty_kernel(const radix_sort_job<Keys, Values, whole_input>&) {}

}  // namespace lanefold::detail
