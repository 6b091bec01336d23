// Where a thread works. The lanes of a group lie across a strip, each with a packet of neighbouring columns,
// so their accesses are coalesced. The groups of a block take consecutive rows, one under the other.
#pragma once

#include <lanefold/algorithms/fold/columns/job.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

struct row_segment {
  int64 number;
  index_range rows;
};

// The rows of one matrix, which are a single segment.
struct matrix_line {
  row_segment whole;

  [[nodiscard]] LANEFOLD_DEVICE index_range rows() const { return whole.rows; }
  [[nodiscard]] LANEFOLD_DEVICE row_segment holding(int64 /*row*/, int64 /*earliest*/ = 0) const { return whole; }
};

// All rows that lie in a segment by offsets.
template <class Borders>
struct offset_line {
  Borders borders;

  [[nodiscard]] LANEFOLD_DEVICE index_range rows() const { return borders.items; }

  // It is most often the `earliest` that it can be. Whatever the offsets are, it exists and holds the row.
  [[nodiscard]] LANEFOLD_DEVICE row_segment holding(int64 row, int64 earliest = 0) const {
    const int64 last = borders.segment_count - 1;
    int64 number = smaller(earliest, last);
    if (borders.begin_of(number + 1) <= row) number = borders.segment_of(row, {number, last});
    return {number, {smaller(borders.begin_of(number), row), larger(borders.begin_of(number + 1), row + 1)}};
  }
};

template <class Segments>
LANEFOLD_DEVICE auto line_of(const Segments& segments, [[maybe_unused]] int64 matrix, int64 item_count) {
  if constexpr (has_matrices<Segments>) {
    const int64 length = as_given(segments).length;
    return matrix_line{{matrix, {matrix * length, (matrix + 1) * length}}};
  } else {
    const auto borders = row_borders_of<in_kernel>(segments, item_count);
    return offset_line<plain<decltype(borders)>>{borders};
  }
}

// Calls visit(piece) for each segment's part of `rows`. `segment` holds the first row, and follows the pieces.
template <class Line, class Visitor>
LANEFOLD_DEVICE void for_each_piece(const Line& line, index_range rows, row_segment& segment, const Visitor& visit) {
  LANEFOLD_KEEP_ROLLED
  while (rows.first < rows.end) {
    const int64 end = is_same<Line, matrix_line> ? rows.end : smaller(segment.rows.end, rows.end);
    visit(index_range{rows.first, end});
    rows.first = end;
    if (end < rows.end) segment = line.holding(end, segment.number + 1);
  }
}

// The tiles of one strip of one matrix form a chain. Chains are the fastest index of the grid, so a tile's
// predecessors started well before it.
struct column_tile {
  uint32 chain;
  uint32 index;  // Within the chain.
  uint32 matrix;
  uint32 strip;
};

class column_grid {
 public:
  template <class Segments>
  LANEFOLD_DEVICE column_grid(const Segments& segments, const tiling& tiles, int packet_length)
      : lanes(larger(tiles.lines.lanes, 1)),
        groups(warp_lanes / lanes),
        thread_rows(tiles.items_per_thread),
        strip_columns(lanes * packet_length),
        strips_(static_cast<uint32>(divide_up<int64>(as_given(segments).width, strip_columns))),
        chains_(has_matrices<Segments> ? tiles.tile_count / larger(tiles.lines.tiles, 1U) : strips_) {}

  [[nodiscard]] LANEFOLD_DEVICE column_tile tile_of(uint32 block) const {
    const uint32 chain = block % chains_;
    return {chain, block / chains_, chain / strips_, chain % strips_};
  }

  [[nodiscard]] LANEFOLD_DEVICE int group() const { return lane_index() / lanes; }
  [[nodiscard]] LANEFOLD_DEVICE int rank() const { return lane_index() % lanes; }
  [[nodiscard]] LANEFOLD_DEVICE int warp_rows() const { return groups * thread_rows; }
  [[nodiscard]] LANEFOLD_DEVICE int tile_rows() const { return block_warps() * warp_rows(); }

  int lanes;   // Of a group.
  int groups;  // Of a warp, which may have some lanes left over.
  int thread_rows;
  int strip_columns;

 private:
  uint32 strips_;
  uint32 chains_;
};

// The strips of a later tile's rows lie side by side in memory, so each prefetches an equal run of it. Every
// lane must call it.
template <class In, class Segments>
LANEFOLD_DEVICE void prefetch_rows_ahead(const In& in, const Segments& segments, const column_grid& grid,
                                         int64 first_row, const tiling& tiles) {
  if (tiles.prefetch_tiles == 0) return;
  const column_tile later = grid.tile_of(block_index() + tiles.prefetch_tiles);
  if (later.index >= tiles.lines.tiles) return;
  const auto& given = as_given(segments);
  if constexpr (has_matrices<Segments>) first_row = later.matrix * given.length;
  const int count = grid.warp_rows() * grid.strip_columns;
  const int64 first = (first_row + int64{later.index} * grid.tile_rows()) * given.width +
                      (int64{later.strip} * block_warps() + warp_uniform(warp_index())) * count;
  if (first + count <= tiles.item_count) prefetch(in, first, count);
}

}  // namespace lanefold::detail
