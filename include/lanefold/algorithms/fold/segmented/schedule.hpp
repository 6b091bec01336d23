// How a scan or reduce over adjacent segments is cut into tiles: as a scan is, with a flag to each item.
#pragma once

#include <lanefold/algorithms/fold/fold_schedule.hpp>
#include <lanefold/algorithms/fold/segmented/run_lengths.hpp>
#include <lanefold/algorithms/fold/segmented/summary.hpp>
#include <lanefold/algorithms/select/schedule.hpp>
#include <lanefold/simt/packet_length.hpp>

namespace lanefold::detail {

constexpr fold_shape segmented_shape(item_facts items, const tuning& device) {
  fold_shape shape =
      staging_shape(items.bytes + 1, packet_length_of(items.bytes), max_summary_bytes(items.bytes), device);
  shape.max_packets = odd_at_most(device.flagged_bytes_per_thread / shape.staged_packet_bytes());
  return shape;
}

inline schedule segmented_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = fold_schedule(sizes.count, segmented_shape(items, device), device);
  launch.tiles.chunks = 1;
  prefetch_for(launch, items.bytes, device);
  return launch;
}

// A reduce by borders has tiles of several chunks, once there are enough for a few waves of such tiles.
inline schedule chunked_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  constexpr int least_fillings = 4;
  schedule launch = segmented_schedule(sizes, items, device);
  const int64 possible = launch.tiles.tile_count / (least_fillings * device.filling_tiles);
  const auto chunks = static_cast<int>(clamped<int64>(possible, 1, device.segment_chunks));
  if (chunks == 1) return launch;

  const tiling longer =
      cut_into_tiles(sizes.count, launch.threads, chunks * launch.tiles.items_per_thread).tiles;
  launch.tiles.tile_count = longer.tile_count;
  launch.tiles.items_per_thread = longer.items_per_thread;
  launch.tiles.last_tile_warps = longer.last_tile_warps;
  launch.tiles.tree_levels = tree_levels(longer.tile_count, device.fan_out_bits);
  launch.tiles.chunks = chunks;
  return launch;
}

// Many chunks pay for finding many ends. Where segments are long, shorter tiles end the launch more evenly.
inline schedule offset_reduce_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  constexpr int long_segment_chunks = 3;
  const int chunk_items = warp_lanes * segmented_schedule(sizes, items, device).tiles.items_per_thread;
  tuning fitted = device;
  if (sizes.count / (2 * chunk_items) >= sizes.extent)
    fitted.segment_chunks = smaller(device.segment_chunks, long_segment_chunks);
  return chunked_schedule(sizes, items, fitted);
}

// Where there are far more segments than items, the extra blocks only check offsets and write empty segments.
template <bool Reduces>
schedule offset_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  schedule launch = (Reduces ? offset_reduce_schedule : segmented_schedule)(sizes, items, device);
  const int segments_per_thread = larger(launch.tiles.items_per_thread, 16);
  const schedule for_segments = cut_into_tiles(sizes.extent, launch.threads, segments_per_thread);
  launch.tiles.tile_count = larger(launch.tiles.tile_count, for_segments.tiles.tile_count);
  return launch;
}

inline uint64 segmented_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return fold_scratch_bound(sizes.count, segmented_shape(items, device), device);
}

constexpr scheduler key_scheduler(int accumulator_bytes) {
  return {
      {accumulator_bytes, packet_length_of(accumulator_bytes)}, segmented_schedule, segmented_scratch_bound};
}

constexpr scheduler reduce_by_key_scheduler(int key_bytes, int accumulator_bytes) {
  return packing_scheduler(key_bytes, accumulator_bytes, max_summary_bytes(accumulator_bytes));
}

constexpr scheduler run_length_scheduler(int key_bytes) {
  return packing_scheduler(key_bytes, sizeof(head_position), max_summary_bytes(sizeof(int64)));
}

constexpr scheduler offset_scheduler(int accumulator_bytes, bool reduces) {
  scheduler algorithm = key_scheduler(accumulator_bytes);
  algorithm.plan = reduces ? offset_schedule<true> : offset_schedule<false>;
  algorithm.check = check_segment_count;
  return algorithm;
}

}  // namespace lanefold::detail
