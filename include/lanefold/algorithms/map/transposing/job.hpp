// A transform in which some operands are contiguous along another dimension than the innermost.
#pragma once

#include <lanefold/algorithms/map/transform/job.hpp>

namespace lanefold::detail {

// The items as a stack of row-major matrices, down whose columns a transposed operand is contiguous.
struct matrix_shape {
  int64 height = 0;  // It is zero where the call has no such operand after all.
  int64 width = 0;
};

// Turned has a bit for each input, and then one for the output. It marks the layouts that may be transposed.
template <uint64 Turned, class Transform>
struct transposing_job {
  Transform transform;
  matrix_shape matrices;
};

// `turned_bytes` is the size of one item of all turned operands.
LANEFOLD_HOST_DEVICE constexpr int tile_side(int turned_bytes) { return turned_bytes <= 8 ? 64 : 32; }

// Blocks of narrow items have fewer threads, so that each thread has this many loads in flight.
inline constexpr int tile_packets_per_thread = 4;

// Each column of a tile has room for up to four items of padding.
LANEFOLD_HOST_DEVICE constexpr int padded_tile_items(int side) { return side * (side + 4); }

}  // namespace lanefold::detail
