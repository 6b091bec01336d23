// How a scan or reduce over adjacent segments is cut into tiles: as a scan is, with a flag to each item.
#pragma once

#include <lanefold/algorithms/fold_schedule.hpp>
#include <lanefold/algorithms/segmented/stretch.hpp>
#include <lanefold/simt/packet_length.hpp>

namespace lanefold::detail {

constexpr fold_shape segmented_shape(item_facts items, const tuning& device) {
  return parking_shape(items.bytes + 1, items.packet_length, max_stretch_bytes(items.bytes), device);
}

inline schedule segmented_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(sizes.count, segmented_shape(items, device), device);
  prefetch_for(launch, items.bytes, device);
  return launch;
}

// Where there are far more segments than items, the extra blocks only write the empty ones.
inline schedule offset_reduce_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  constexpr int segments_per_thread = 16;
  schedule launch = segmented_schedule(sizes, items, device);
  const schedule for_segments = cut_into_tiles(sizes.extent, launch.threads, segments_per_thread);
  launch.tiles.tile_count = larger(launch.tiles.tile_count, for_segments.tiles.tile_count);
  return launch;
}

inline uint64 segmented_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, segmented_shape(items, device), device);
}

inline void check_segment_length(const call_sizes& sizes) {
  check_not_negative("the segments' length", sizes.extent);
  if (sizes.extent == 0 && sizes.count > 0)
    refuse({"segments of length 0 cannot hold ", sizes.count, " items"});
}

constexpr scheduler key_scheduler(int accumulator_bytes) {
  return {
      {accumulator_bytes, packet_length_of(accumulator_bytes)}, segmented_schedule, segmented_scratch_bound};
}

constexpr scheduler fixed_scheduler(int accumulator_bytes) {
  scheduler algorithm = key_scheduler(accumulator_bytes);
  algorithm.check = check_segment_length;
  return algorithm;
}

constexpr scheduler offset_scheduler(int accumulator_bytes, bool reduces) {
  scheduler algorithm = key_scheduler(accumulator_bytes);
  if (reduces) algorithm.plan = offset_reduce_schedule;
  algorithm.check = check_segment_count;
  return algorithm;
}

}  // namespace lanefold::detail
