// Launch shapes by device. They are chosen on the host and reach the kernels as run-time values.
#pragma once

namespace lanefold::detail {

struct tuning {
  int threads;
  int max_tile_bytes;           // Blocks of large items get fewer threads, to fit this much shared memory.
  int scan_bytes_per_thread;    // A thread of a large scan stages this many bytes of accumulators.
  int min_bytes_per_thread;     // Smaller tiles would cost more in look-back than they gain in parallelism.
  int reduce_packets;           // A thread of a large reduce takes this many packets,
  int reduce_bytes_per_thread;  // unless their totals would take more than this.
  int transform_bytes_per_thread;    // A thread of a transform reads this much input.
  int flagged_bytes_per_thread;      // This limits the accumulators and flags of a segmented fold.
  int segment_chunks;                // A warp of a segmented reduce stages at most this many chunks in turn.
  int packed_bytes_per_thread;       // A thread stages this much where results are packed, as in a select.
  int search_tree_bytes;             // A block of a search stages at most this much of the sorted items.
  int column_scan_bytes_per_thread;  // A thread down columns stages this much input,
  int column_reduce_bytes_per_thread;  // or folds this much.
  int column_prefetch_bytes;
  int serial_column_rows;  // One thread takes all of a column that is no longer than this.
  int least_row_bytes;     // A scan gives a row with this many bytes of accumulators its own tiles.
  int least_row_packets;   // A reduce gives a row with this many packets its own lanes,
  int row_packets;         // each of which takes up to this many.
  int filling_tiles;       // Tiles grow towards their full size only once there are this many.
  int prefetch_bytes;
  int fan_out_bits;
};

// These were chosen on an H100 and an H200, by `lanefold_bench --sweep` over the 1 GiB rows.
inline constexpr tuning hopper_tuning{.threads = 256,
                                      .max_tile_bytes = 129 << 10,  // 256 of the largest items, with flags.
                                      .scan_bytes_per_thread = 176,
                                      .min_bytes_per_thread = 48,
                                      .reduce_packets = 11,
                                      .reduce_bytes_per_thread = 224,
                                      .transform_bytes_per_thread = 16,
                                      .flagged_bytes_per_thread = 220,
                                      .segment_chunks = 7,
                                      .packed_bytes_per_thread = 216,
                                      .search_tree_bytes = 64 << 10,
                                      .column_scan_bytes_per_thread = 256,
                                      .column_reduce_bytes_per_thread = 1024,
                                      .column_prefetch_bytes = 8 << 20,
                                      .serial_column_rows = 128,
                                      .least_row_bytes = 2048,
                                      .least_row_packets = 2,
                                      .row_packets = 8,
                                      .filling_tiles = 256,
                                      .prefetch_bytes = 3 << 19,
                                      .fan_out_bits = 5};

// These are not measured. Tiles are small enough that several fit the 64 KiB of shared memory that every card
// has.
inline constexpr tuning portable_tuning{.threads = 128,
                                        .max_tile_bytes = 32 << 10,
                                        .scan_bytes_per_thread = 112,
                                        .min_bytes_per_thread = 48,
                                        .reduce_packets = 11,
                                        .reduce_bytes_per_thread = 112,
                                        .transform_bytes_per_thread = 16,
                                        .flagged_bytes_per_thread = 140,
                                        .segment_chunks = 7,
                                        .packed_bytes_per_thread = 144,
                                        .search_tree_bytes = 16 << 10,
                                        .column_scan_bytes_per_thread = 128,
                                        .column_reduce_bytes_per_thread = 1024,
                                        .column_prefetch_bytes = 0,
                                        .serial_column_rows = 128,
                                        .least_row_bytes = 2048,
                                        .least_row_packets = 2,
                                        .row_packets = 8,
                                        .filling_tiles = 256,
                                        .prefetch_bytes = 0,
                                        .fan_out_bits = 5};

// The simulator's tiles are so small that a few thousand items reach several levels of the look-back tree.
inline constexpr tuning tiny_tuning{.threads = 64,
                                    .max_tile_bytes = 32 << 10,
                                    .scan_bytes_per_thread = 16,
                                    .min_bytes_per_thread = 16,
                                    .reduce_packets = 3,
                                    .reduce_bytes_per_thread = 16,
                                    .transform_bytes_per_thread = 16,
                                    .flagged_bytes_per_thread = 20,
                                    .segment_chunks = 7,
                                    .packed_bytes_per_thread = 144,
                                    .search_tree_bytes = 256,
                                    .column_scan_bytes_per_thread = 48,
                                    .column_reduce_bytes_per_thread = 80,
                                    .column_prefetch_bytes = 32 << 10,
                                    .serial_column_rows = 8,
                                    .least_row_bytes = 256,
                                    .least_row_packets = 2,
                                    .row_packets = 2,
                                    .filling_tiles = 1,
                                    .prefetch_bytes = 4 << 10,
                                    .fan_out_bits = 2};

// `architecture` is the compute capability times ten: 90 for sm_90.
constexpr tuning tuning_for(int architecture) {
  const bool has_large_shared_memory = architecture >= 90 && architecture < 120;
  return has_large_shared_memory ? hopper_tuning : portable_tuning;
}

// Later cards run PTX too, and those from sm_120 on give a block only 99 KiB of shared memory.
constexpr tuning tuning_for_later_cards_too(int architecture) {
  constexpr int max_tile_bytes = 65 << 10;  // 128 of the largest items, with flags.
  tuning shapes = tuning_for(architecture);
  if (shapes.max_tile_bytes > max_tile_bytes) shapes.max_tile_bytes = max_tile_bytes;
  return shapes;
}

}  // namespace lanefold::detail
