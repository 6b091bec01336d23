// The launches of a scan or reduce down columns.
#pragma once

#include <lanefold/algorithms/fold/columns/job.hpp>
#include <lanefold/algorithms/framework/schedule.hpp>

namespace lanefold::detail {

// Short chunks keep more threads busy, and long ones need less scratch. So chunks are short while their
// totals fit this size, and then grow until the totals are under a hundredth of the input.
inline constexpr int64 column_totals_bytes = 768 << 10;

constexpr int shortest_column_chunk(const tuning& device) { return 1 << (device.fan_out_bits - 1); }
constexpr int longest_column_chunk(item_facts items) { return 128 * smaller(items.bytes, 8); }

// Above the lowest level a thread takes a chunk, and there are at most half as many chunks.
inline uint32 narrow_column_blocks(const tiling& tiles) {
  const bool is_lowest = tiles.step == 0 || tiles.step == 2 * tiles.tree_levels;
  return is_lowest ? tiles.tile_count
                   : divide_up<uint32>(tiles.tile_count, 2 * warp_lanes / max_narrow_width);
}

template <bool Reduces>
schedule column_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  const auto least_rows =
      static_cast<int>(clamped<int64>(divide_up(sizes.count, column_totals_bytes / items.bytes),
                                      shortest_column_chunk(device), longest_column_chunk(items)));
  const int64 columns = sizes.count / sizes.extent;
  column_level level(sizes.extent, least_rows);

  const bool is_narrow = may_be_narrow(items.bytes) && level.is_narrow(sizes.width);
  const int64 threads_per_chunk_row = is_narrow ? columns / sizes.width * warp_lanes : columns;
  schedule launch = cut_into_tiles(threads_per_chunk_row * level.chunks, device.threads, 1);
  if (is_narrow) launch.blocks_of_step = narrow_column_blocks;
  tiling& tiles = launch.tiles;
  tiles.item_count = sizes.count;
  tiles.items_per_thread = least_rows;
  tiles.fan_out_bits = device.fan_out_bits;
  for (; level.chunks > 1; level = level.above(device.fan_out_bits)) ++tiles.tree_levels;
  launch.steps = 1 + (Reduces ? 1 : 2) * tiles.tree_levels;
  launch.scratch_bytes = static_cast<uint64>(level.rows_before * columns) * items.bytes;
  launch.has_plain_scratch = true;
  return launch;
}

inline uint64 column_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.extent < int64{2} * shortest_column_chunk(device)) return 0;
  const int64 in_short_chunks =
      smaller(sizes.count / shortest_column_chunk(device), column_totals_bytes / items.bytes);
  const int64 lowest_totals = larger(in_short_chunks, sizes.count / longest_column_chunk(items));
  const int64 upper_totals = lowest_totals / ((1 << device.fan_out_bits) - 1);
  return with_alignment_slack(static_cast<uint64>(lowest_totals + upper_totals) * items.bytes);
}

inline void check_matrix_shape(const call_sizes& sizes) {
  check_not_negative("the columns' length", sizes.extent);
  check_not_negative("the matrices' width", sizes.width);
  if (sizes.count == 0) return;
  if (sizes.extent == 0 || sizes.width == 0 || sizes.count % sizes.extent != 0 ||
      sizes.count / sizes.extent % sizes.width != 0) {
    refuse({sizes.count, " items are no whole number of matrices with ", sizes.extent, " rows and ",
            sizes.width, " columns"});
  }
}

constexpr scheduler column_scheduler(int accumulator_bytes, bool reduces) {
  return {{accumulator_bytes, 1},
          reduces ? column_schedule<true> : column_schedule<false>,
          column_scratch_bound,
          check_matrix_shape};
}

}  // namespace lanefold::detail
