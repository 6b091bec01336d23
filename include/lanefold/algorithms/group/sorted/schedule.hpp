// The launches of a fold of sorted groups. All have the sort's threads.
#pragma once

#include <lanefold/algorithms/fold/segmented/schedule.hpp>
#include <lanefold/algorithms/group/sizes.hpp>
#include <lanefold/algorithms/group/sorted/job.hpp>
#include <lanefold/algorithms/sort/radix_sort/schedule.hpp>

namespace lanefold::detail {

// The schedules of the two jobs. The facts are those of the sort, with the accumulator's size in place of a
// packet's length.
template <bool AreKeyed>
struct sorted_group_parts {
  schedule sort;
  schedule reduce;
  uint64 array_bytes;
  uint64 most_tree_bytes;

  sorted_group_parts(const call_sizes& sizes, item_facts items, tuning device) {
    const int accumulator_bytes = items.packet_length;
    items.packet_length = 1;
    const int bits = AreKeyed ? items.key_bits : group_number_bits(group_count(sizes));
    sort = radix_schedule<sort_segments::none, true>({sizes.count, bits, 0}, items, device);

    device.threads = max_block_threads;
    device.max_tile_bytes = 0x7fff'ffff;
    const scheduler by_key = reduce_by_key_scheduler(items.bytes, accumulator_bytes);
    reduce = by_key.plan(sizes.count, by_key.items, device);
    most_tree_bytes = by_key.scratch_bound(sizes.count, by_key.items, device);

    const int64 runs = AreKeyed ? 0 : most_runs(sizes.count, group_count(sizes));
    const sorted_layout layout(sizes.count, runs, items.bytes, items.value_bytes, accumulator_bytes);
    array_bytes = static_cast<uint64>(buffer_alignment + layout.tree);
  }
};

template <bool SortStepsDiffer>
uint32 sorted_group_blocks(const tiling& tiles) {
  const later_launches later = later_launches::of(tiles);
  if (tiles.step < later.reduce_step) return SortStepsDiffer ? radix_blocks(tiles) : tiles.tile_count;
  return tiles.step == later.reduce_step ? later.tile_count : later.writing_blocks;
}

inline uint8 sorted_group_phase(const tiling& tiles) {
  return tiles.step < later_launches::of(tiles).reduce_step ? radix_phase_of(tiles) : folding_phase;
}

template <bool AreKeyed>
schedule sorted_groups_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const sorted_group_parts<AreKeyed> parts(sizes, items, device);
  const bool sorts = sizes.count > 0;
  schedule launch = sorts ? parts.sort : parts.reduce;
  const int sort_steps = sorts ? parts.sort.steps : 0;
  const int64 writers = larger(group_count(sizes), sizes.count / 64);
  const later_launches later{.first_step = launch.tiles.step,
                             .reduce_step = launch.tiles.step + sort_steps,
                             .items_per_thread = parts.reduce.tiles.items_per_thread,
                             .tile_count = parts.reduce.tiles.tile_count,
                             .writing_blocks = static_cast<uint32>(
                                 clamped<int64>(divide_up<int64>(writers, launch.threads), 1, 1 << 14))};
  later.store_in(launch.tiles);
  launch.tiles.fan_out_bits = parts.reduce.tiles.fan_out_bits;
  launch.tiles.tree_levels = parts.reduce.tiles.tree_levels;
  launch.steps = sort_steps + (AreKeyed ? 1 : 2);
  launch.blocks_of_step =
      launch.blocks_of_step != nullptr ? sorted_group_blocks<true> : sorted_group_blocks<false>;
  launch.phase_of_step = sorted_group_phase;
  launch.shared_bytes = larger(launch.shared_bytes, parts.reduce.shared_bytes);
  launch.scratch_bytes = parts.array_bytes + parts.reduce.scratch_bytes + parts.sort.scratch_bytes;
  launch.has_plain_scratch = true;
  return launch;
}

template <bool AreKeyed>
uint64 sorted_groups_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  const sorted_group_parts<AreKeyed> parts(sizes, items, device);
  return with_alignment_slack(parts.array_bytes + parts.most_tree_bytes + parts.sort.scratch_bytes);
}

template <bool AreKeyed>
constexpr scheduler sorted_groups_scheduler(int key_bytes, int key_bits, int item_bytes,
                                            int accumulator_bytes) {
  item_facts items = sort_facts(key_bytes, 1, item_bytes, 1);
  items.key_bits = key_bits;
  items.packet_length = accumulator_bytes;
  return {items, sorted_groups_schedule<AreKeyed>, sorted_groups_scratch_bound<AreKeyed>, check_group_count};
}

constexpr scheduler numbered_groups_scheduler(int item_bytes, int accumulator_bytes) {
  return sorted_groups_scheduler<false>(sizeof(uint32), key_bits<uint32>(), item_bytes, accumulator_bytes);
}

}  // namespace lanefold::detail
