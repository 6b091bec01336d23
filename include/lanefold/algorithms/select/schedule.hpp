// How a kernel that packs its results is cut into tiles: each thread takes some whole rounds.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>
#include <lanefold/algorithms/select/job.hpp>
#include <lanefold/collectives/round_length.hpp>

namespace lanefold::detail {

// The item_facts hold all that is staged for an item, the length of a round, and the size of a warp's total.
constexpr fold_shape packing_shape(item_facts items, const tuning& device) {
  const int round_bytes = items.packet_length * items.bytes;
  int rounds = device.packed_bytes_per_thread / round_bytes;
  // A tile of fewer than three rounds spends most of its time in the look-back, so it may be a third larger.
  if (rounds < 3) rounds = device.packed_bytes_per_thread * 4 / 3 / round_bytes;
  return {.accumulator_bytes = items.bytes,
          .packet_length = items.packet_length,
          .staged_per_packet = items.packet_length,
          .min_packets = 1,
          .max_packets = clamped(rounds, 1, warp_lanes),  // A partition keeps each round's sizes in a lane.
          .total_bytes = items.value_bytes};
}

inline schedule packing_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(sizes.count, packing_shape(items, device), device);
  prefetch_for(launch, items.bytes, device);
  return launch;
}

inline uint64 packing_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, packing_shape(items, device), device);
}

// The sizes are those of a packed_tile.
constexpr scheduler packing_scheduler(int item_bytes, int side_bytes, int total_bytes) {
  return {{item_bytes + side_bytes, round_length(larger(item_bytes, side_bytes)), total_bytes},
          packing_schedule,
          packing_scratch_bound};
}

constexpr scheduler select_scheduler(int parts, int item_bytes, int side_bytes) {
  return packing_scheduler(item_bytes, side_bytes, parts * int{sizeof(part_sizes<1>)});
}

}  // namespace lanefold::detail
