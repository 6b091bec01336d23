// Segments that are the columns of matrices. Long columns are cut into chunks, whose totals form a shorter
// matrix, and so on, level by level, until a column is one chunk.
#pragma once

#include <lanefold/algorithms/fold/segmented_job.hpp>
#include <lanefold/core/integers.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

inline constexpr int max_narrow_width = 16;

// A larger item fills much of a sector of memory by itself.
LANEFOLD_HOST_DEVICE constexpr bool may_be_narrow(int accumulator_bytes) { return accumulator_bytes <= 8; }

struct column_level {
  int64 length;
  int chunk_rows;
  int64 chunks;       // Each column has this many.
  int64 rows_before;  // The levels below have this many totals for each column.

  // Chunks have at least `least_rows`, and less than twice as many.
  LANEFOLD_HOST_DEVICE constexpr column_level(int64 rows, int least_rows, int64 lower_rows = 0)
      : length(rows),
        chunk_rows(static_cast<int>(divide_up(rows, larger<int64>(rows / least_rows, 1)))),
        chunks(divide_up<int64>(rows, chunk_rows)),
        rows_before(lower_rows) {}

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr column_level above(int fan_out_bits) const {
    return {chunks, 1 << fan_out_bits, rows_before + chunks};
  }

  // Whether a warp takes a whole chunk, since a row is too short for coalesced loads.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool is_narrow(int64 width) const {
    return width <= max_narrow_width && chunk_rows * width >= warp_lanes;
  }
};

}  // namespace lanefold::detail
