// The launches of sums by group.
#pragma once

#include <lanefold/algorithms/group/sizes.hpp>
#include <lanefold/algorithms/group/sums/job.hpp>

namespace lanefold::detail {

inline uint32 blocks_of_sums(const sum_layout& layout, int step) {
  const int round = step / steps_of_round;
  const int groups = layout.groups_of_round(round);
  // Where a warp writes a group, several groups to a warp will do unless each has many shares.
  const int64 for_warps =
      layout.is_split() ? 0 : smaller<int64>(divide_up(groups, max_block_warps), layout.tiles());
  const int64 writing = larger<int64>(divide_up(groups, max_block_threads), for_warps);
  const int64 blocks[] = {layout.split_tiles(), layout.buckets_of_round(round), layout.most_shares(),
                          smaller<int64>(writing, 1 << 12)};
  return static_cast<uint32>(larger<int64>(blocks[step % steps_of_round], 1));
}

// The number of groups and an addend's size travel in two members of the tiling that have no other use here.
inline uint32 group_sum_blocks(const tiling& tiles) {
  return blocks_of_sums({tiles.item_count, tiles.lines.tiles, tiles.chunks}, tiles.step);
}

inline schedule group_sums_schedule(const call_sizes& sizes, item_facts items, const tuning& /*device*/) {
  const sum_layout layout{sizes.count, group_count(sizes), items.bytes};
  schedule launch{};
  launch.threads = max_block_threads;
  launch.tiles.item_count = sizes.count;
  launch.tiles.tile_count = 1;
  launch.tiles.lines.tiles = static_cast<uint32>(layout.size);
  launch.tiles.chunks = layout.addend_bytes;
  launch.tiles.step = layout.is_split() ? split_step : add_step;
  const auto rounds = static_cast<int>(larger<int64>(divide_up(layout.size, round_groups), 1));
  launch.steps = rounds * steps_of_round - launch.tiles.step;
  launch.blocks_of_step = group_sum_blocks;
  launch.shared_bytes = layout.shared_bytes();
  launch.scratch_bytes = static_cast<uint64>(layout.scratch_bytes());
  launch.has_plain_scratch = true;
  return launch;
}

// The scratch only grows with the count.
inline uint64 group_sums_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return with_alignment_slack(group_sums_schedule(sizes, items, device).scratch_bytes);
}

constexpr scheduler group_sums_scheduler(int accumulator_bytes) {
  return {
      {larger(accumulator_bytes, 4), 1}, group_sums_schedule, group_sums_scratch_bound, check_group_count};
}

}  // namespace lanefold::detail
