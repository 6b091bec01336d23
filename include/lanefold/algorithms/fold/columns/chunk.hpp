// One thread's chunk of one column. Threads take neighbouring columns, so a warp's loads are coalesced. Where
// rows are too short for that, a warp takes all columns of a chunk together.
#pragma once

#include <lanefold/algorithms/fold/columns/job.hpp>
#include <lanefold/algorithms/framework/walk.hpp>

namespace lanefold::detail {

// What `walk` does for one column, a warp does for all columns of a narrow chunk: each group of `width` lanes
// walks a few rows. Lane c gives and gets the sum of column c. Every lane must call it.
template <fold_kind Kind, class Items, class T, class Combine>
LANEFOLD_DEVICE partial<T> walk_as_warp(const Items& items, int64 first, int rows, int width, partial<T> sum,
                                        const Combine& combine) {
  constexpr int lane_rows = 8;
  const int lane = lane_index();
  const int groups = warp_lanes / width;
  const int my_row = lane / width * lane_rows;
  LANEFOLD_KEEP_ROLLED
  for (int row = 0; row < rows; row += groups * lane_rows) {
    const int lanes = smaller(divide_up(rows - row, lane_rows), groups) * width;
    const walk_path path{first + ((row + my_row) * width + lane % width),
                         lane < lanes ? smaller(rows - row - my_row, lane_rows) : 0, width};
    const partial<T> start{sum.value, sum.exists && lane < width};
    const T mine = walk<fold_kind::reduce>(items, path, start, combine).value;
    const T through = warp_scan(mine, lanes, combine, width);
    if constexpr (Kind != fold_kind::reduce) {
      const partial<T> before{detail::shuffle(through, lane - width), true};
      walk<Kind>(items, path, lane < width ? start : before, combine);
    }
    sum = {detail::shuffle(through, lanes - width + lane), true};
  }
  return sum;
}

template <bool MayBeNarrow>
class column_chunk {
 public:
  LANEFOLD_DEVICE column_chunk(const column_level& level, int64 width)
      : width_(width), is_narrow_(MayBeNarrow && level.is_narrow(width)) {
    const int64 row_of_totals = launch_thread_index() / (is_narrow_ ? warp_lanes : width);
    const int64 first_row = row_of_totals % level.chunks * level.chunk_rows;
    column_ = is_narrow_ ? smaller<int64>(lane_index(), width - 1) : launch_thread_index() % width;
    total_ = row_of_totals * width + column_;
    first_ = (row_of_totals / level.chunks * level.length + first_row) * width;
    rows_ = static_cast<int>(smaller<int64>(level.length - first_row, level.chunk_rows));
    begins_column_ = first_row == 0;
  }

  // Where the chunk's total is, in the matrices of the level above.
  [[nodiscard]] LANEFOLD_DEVICE int64 total() const { return total_; }
  [[nodiscard]] LANEFOLD_DEVICE int64 total_before() const { return total_ - width_; }
  [[nodiscard]] LANEFOLD_DEVICE bool begins_column() const { return begins_column_; }
  [[nodiscard]] LANEFOLD_DEVICE bool has_sum() const { return !is_narrow_ || lane_index() < width_; }

  template <fold_kind Kind, class Items, class T, class Combine>
  LANEFOLD_DEVICE partial<T> carry(const Items& items, const partial<T>& sum, const Combine& combine) const {
    if constexpr (MayBeNarrow) {
      const auto width = static_cast<int>(width_);
      if (is_narrow_) return walk_as_warp<Kind>(items, first_, rows_, width, sum, combine);
    }
    return walk<Kind>(items, {first_ + column_, rows_, width_}, sum, combine);
  }

 private:
  int64 width_;
  bool is_narrow_;
  int64 column_;
  int64 total_;
  int64 first_;  // The index at which the chunk's first row begins.
  int rows_;
  bool begins_column_;
};

}  // namespace lanefold::detail
