// A long row is folded as if it were a launch of its own, with its own look-back tree.
#pragma once

#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/algorithms/framework/counted/kernel.hpp>

namespace lanefold::detail {

// A short row keeps only the tiles that its items reach.
template <class T>
LANEFOLD_DEVICE tiling tiles_of_row(tiling tiles, const fixed_borders& borders, int64 row) {
  const int64 length = borders.begin_of(row + 1) - borders.begin_of(row);
  const uint64 records = records_below(tiles.tree_levels, tiles.lines.tiles, tiles.fan_out_bits);
  tiles.records += row * records * record_words(sizeof(T));
  tiles.first_block = static_cast<uint32>(row) * tiles.lines.tiles;
  tiles.tile_count = tiles.lines.tiles;
  tiles.item_count = length;
  tiles.prefetch_tiles = 0;
  return length == borders.length ? tiles : shortened(tiles, length);
}

}  // namespace lanefold::detail
