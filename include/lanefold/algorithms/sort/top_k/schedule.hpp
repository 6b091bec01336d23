// The launches of a top-k, and the checks on its sizes. A call's width is its k.
#pragma once

#include <lanefold/algorithms/sort/top_k/shape.hpp>
#include <lanefold/collectives/look_back_tree.hpp>

namespace lanefold::detail {

inline void check_k_of_whole(const call_sizes& sizes) {
  check_not_negative("k", sizes.width);
  if (sizes.width > sizes.count)
    refuse({"k is ", sizes.width, ", but there are only ", sizes.count, " items"});
}

inline void check_k_of_length(const call_sizes& sizes) {
  check_segment_length(sizes);
  check_not_negative("k", sizes.width);
  const int64 rest = sizes.count > 0 ? sizes.count % sizes.extent : 0;
  const int64 shortest = rest > 0 ? rest : sizes.extent;
  if (sizes.width > shortest) refuse({"k is ", sizes.width, ", but a segment has only ", shortest, " items"});
}

// The work finds the other short segments. This also covers a call of no items, which launches nothing.
inline void check_k_of_offsets(const call_sizes& sizes) {
  check_segment_count(sizes);
  check_not_negative("k", sizes.width);
  if (sizes.extent > 0 && sizes.width > sizes.count / sizes.extent) {
    refuse({"k is ", sizes.width, ", but ", sizes.extent, " segments have only ", sizes.count,
            " items between them"});
  }
}

enum class top_k_cut { whole, by_length, by_offsets };

// All segments are short. Once the GPU is full, a team takes several in turn.
inline schedule team_schedule(const call_sizes& sizes, const top_k_shape& shape, int lanes,
                              const tuning& device) {
  constexpr int threads = 128;
  constexpr int most_turns = 4;
  const auto blocks = divide_up<int64>(segments_of_length(sizes), threads / lanes);
  const int64 turns = clamped<int64>(blocks / (16 * device.filling_tiles), 1, most_turns);
  schedule launch{};
  launch.threads = threads;
  launch.shared_bytes = shape.shared_bytes_of_teams(threads, lanes);
  launch.tiles.item_count = sizes.count;
  launch.tiles.tile_count = checked_tile_count(divide_up(blocks, turns), sizes.count);
  launch.tiles.lines.lanes = lanes;
  return launch;
}

// In a top-k's tiling, a block's chunks are the items of its slice, and a thread's items its share of the
// candidates. No segment may have more than `most_pieces`.
inline schedule slice_schedule(int64 count, const top_k_shape& shape, int64 slice_items, int64 most_pieces,
                               const tuning& device) {
  schedule launch{};
  launch.threads = shape.threads();
  launch.shared_bytes = shape.shared_bytes(shape.capacity());
  launch.tiles.item_count = count;
  launch.tiles.tile_count = checked_tile_count(divide_up(count, slice_items), count);
  launch.tiles.chunks = static_cast<int>(slice_items);
  launch.tiles.items_per_thread = shape.capacity() / shape.threads();
  launch.tiles.fan_out_bits = shape.fan_in_bits(device.fan_out_bits);
  launch.steps = 1 + tree_levels(most_pieces, launch.tiles.fan_out_bits);
  launch.scratch_bytes = most_pieces > 1 ? shape.list_bytes(launch.tiles.tile_count) : 0;
  launch.has_plain_scratch = true;
  return launch;
}

inline schedule top_k_schedule_by_length(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  const int64 length = smaller(sizes.extent, sizes.count);
  const top_k_shape shape(sizes.width, length, items, device);
  if (const int lanes = shape.team_lanes(length); is_for_team({0, length}, lanes))
    return team_schedule(sizes, shape, lanes, device);

  const int64 slice_items = shape.slice_items(sizes.count);
  if (length > slice_items) {
    const int64 pieces = length / slice_items + (length % slice_items == 0 ? 0 : 2);
    return slice_schedule(sizes.count, shape, slice_items,
                          smaller(pieces, divide_up(sizes.count, slice_items)), device);
  }

  // Blocks take a few whole segments, which need no merges, and no more room than one of them has items.
  const int64 segments_each =
      clamped<int64>(smaller<int64>(slice_items, 4 * shape.tile_items()) / length, 1, 4);
  schedule launch = slice_schedule(sizes.count, shape, segments_each * length, 1, device);
  const int capacity = power_of_two_for(length, launch.threads, shape.capacity());
  launch.shared_bytes = shape.shared_bytes(capacity);
  launch.tiles.items_per_thread = capacity / launch.threads;
  return launch;
}

// Only the kernel knows the lengths. Teams take the segments of up to twice the mean.
template <bool HasOffsets>
schedule top_k_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  const int64 mean = sizes.count / larger<int64>(sizes.extent, 1);
  const top_k_shape shape(smaller(sizes.width, sizes.count), mean, items, device);
  const int64 slice_items = shape.slice_items(sizes.count);
  schedule launch =
      slice_schedule(sizes.count, shape, slice_items, divide_up(sizes.count, slice_items), device);
  if constexpr (HasOffsets) {
    launch.tiles.lines.lanes = shape.team_lanes(2 * mean);
    launch.shared_bytes =
        larger(launch.shared_bytes, shape.shared_bytes_of_teams(launch.threads, launch.tiles.lines.lanes));
  }
  return launch;
}

inline uint64 top_k_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  const top_k_shape shape(smaller(sizes.width, sizes.count), 0, items, device);
  return with_alignment_slack(shape.list_bytes(shape.most_slices(sizes.count)));
}

constexpr scheduler top_k_scheduler(top_k_keys keys, top_k_cut cut) {
  const item_facts items{
      .bytes = keys.bytes, .packet_length = 1, .key_bits = keys.has_scores ? 8 * keys.bytes : 0};
  if (cut == top_k_cut::whole) return {items, top_k_schedule<false>, top_k_scratch_bound, check_k_of_whole};
  if (cut == top_k_cut::by_length)
    return {items, top_k_schedule_by_length, top_k_scratch_bound, check_k_of_length};
  return {items, top_k_schedule<true>, top_k_scratch_bound, check_k_of_offsets};
}

}  // namespace lanefold::detail
