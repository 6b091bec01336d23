// The launches of a scatter, and of a check for repeats.
#pragma once

#include <lanefold/algorithms/map/scatter/memory.hpp>
#include <lanefold/algorithms/map/transform/schedule.hpp>

namespace lanefold::detail {

// The last step may have nothing to do, so it gets no more blocks than fill a GPU.
inline uint32 blocks_of_scatter_step(const tiling& tiles) {
  constexpr uint32 most_blocks = 2048;
  const scatter_step step = step_of_scatter(tiles);
  if (step == scatter_step::reset || step == scatter_step::alone) return 1;
  return step == scatter_step::resolve ? smaller(tiles.tile_count, most_blocks) : tiles.tile_count;
}

inline uint8 phase_of_scatter_step(const tiling& tiles) { return is_last_scatter_step(tiles) ? 1 : 0; }

// Up to here one block takes less time than two more launches do.
inline bool suits_one_block(int64 count, const tuning& device) {
  return count <= 2 * int64{device.threads} * claims_per_thread;
}

// Unless the table must hold every position at once, it stays small enough for the L2 cache.
template <bool HoldsAll>
int64 tasks_in_table(int64 count, const tuning& device) {
  const int64 all = divide_up<int64>(count, int64{device.threads} * claims_per_thread);
  return smaller<int64>(all, HoldsAll ? 0x7fff'ffff : 8 * device.filling_tiles);
}

template <bool HoldsAll>
uint64 claim_table_bytes(int64 count, const tuning& device) {
  const int64 positions = tasks_in_table<HoldsAll>(count, device) * device.threads * claims_per_thread;
  return claim_slots_for(positions) * sizeof(uint64);
}

template <bool HoldsAll>
uint64 scatter_scratch_bytes(int64 count, const tuning& device) {
  return suits_one_block(count, device) ? 0
                                        : sizeof(scatter_memory) + claim_table_bytes<HoldsAll>(count, device);
}

template <bool HoldsAll>
uint64 scatter_scratch_bound(const call_sizes& sizes, item_facts /*items*/, const tuning& device) {
  return with_alignment_slack(scatter_scratch_bytes<HoldsAll>(sizes.count, device));
}

template <bool HoldsAll>
schedule with_search_for_repeats(schedule launch, const tuning& device) {
  const int64 count = launch.tiles.item_count;
  launch.tiles.chunks = static_cast<int>(tasks_in_table<HoldsAll>(count, device));
  launch.blocks_of_step = blocks_of_scatter_step;
  launch.scratch_bytes = scatter_scratch_bytes<HoldsAll>(count, device);
  launch.has_plain_scratch = true;
  if (suits_one_block(count, device)) {
    launch.tiles.step = static_cast<int>(scatter_step::alone);
    launch.shared_bytes = static_cast<int>(claim_table_bytes<HoldsAll>(count, device));
  } else {
    launch.steps = static_cast<int>(scatter_step::resolve) + 1;
    launch.shared_bytes = stage_shared_bytes;
  }
  return launch;
}

template <bool MayBeInPlace>
schedule scatter_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = with_search_for_repeats<MayBeInPlace>(transform_schedule(sizes, items, device), device);
  launch.phase_of_step = phase_of_scatter_step;
  return launch;
}

inline schedule repeat_check_schedule(const call_sizes& sizes, item_facts /*items*/, const tuning& device) {
  return with_search_for_repeats<true>(cut_into_tiles(sizes.count, device.threads, 2 * claims_per_thread),
                                       device);
}

constexpr scheduler scatter_scheduler(int input_bytes, int packet_length, bool may_be_in_place) {
  if (may_be_in_place)
    return {{input_bytes, packet_length}, scatter_schedule<true>, scatter_scratch_bound<true>};
  return {{input_bytes, packet_length}, scatter_schedule<false>, scatter_scratch_bound<false>};
}

inline constexpr scheduler repeat_check_scheduler{{}, repeat_check_schedule, scatter_scratch_bound<true>};

}  // namespace lanefold::detail
