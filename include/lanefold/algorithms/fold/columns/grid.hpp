// Where a thread works. The lanes of a group lie across a strip, each with a packet of neighbouring columns,
// so their accesses are coalesced. The groups of a block take consecutive rows, one under the other.
#pragma once

#include <lanefold/algorithms/fold/columns/job.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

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
  LANEFOLD_DEVICE column_grid(const tiling& tiles, int packet_length)
      : lanes(tiles.lines.lanes),
        groups(tiles.lines.groups),
        thread_rows(tiles.items_per_thread),
        strip_columns(lanes * packet_length),
        strips_(tiles.lines.strips),
        chains_(tiles.lines.chains) {}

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

// The strips of a later tile's rows lie side by side in memory, so each prefetches an equal run of it. The
// last warp does this, since the first ones have more to do. Every lane must call it.
template <class In, class Segments>
LANEFOLD_DEVICE void prefetch_rows_ahead(const In& in, const Segments& segments, const column_grid& grid,
                                         const column_tile& tile, int64 first_row, const tiling& tiles) {
  if (tiles.prefetch_tiles == 0 || warp_index() != block_warps() - 1) return;
  const column_tile later = grid.tile_of(block_index() + tiles.prefetch_tiles);
  if (later.index >= tiles.lines.tiles) return;
  const auto& given = as_given(segments);
  first_row += (int64{later.index} - tile.index) * grid.tile_rows();
  if constexpr (has_matrices<Segments>) first_row += (int64{later.matrix} - tile.matrix) * given.length;
  const int count = grid.tile_rows() * grid.strip_columns;
  const int64 first = first_row * given.width + int64{later.strip} * count;
  if (first + count <= tiles.item_count) prefetch(in, first, count);
}

}  // namespace lanefold::detail
