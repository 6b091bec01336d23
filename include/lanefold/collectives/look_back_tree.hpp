// The layout of the tree through which tiles learn what came before them.
//
// Level 0 holds each tile's total, and a node of level k + 1 the total of 2^fan_out_bits nodes of level k.
// A tile's prefix is then the earlier siblings of itself and of each ancestor. The bracketing is fixed by
// the tile's index, and no tile waits on a long chain.
#pragma once

#include <lanefold/core/integers.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// Each 32 bits of a value share a 64-bit word with the launch's tag, so publishing needs no fence. Words move
// in pairs.
LANEFOLD_HOST_DEVICE constexpr int tagged_words(int item_bytes) {
  return item_bytes <= 4 ? 1 : round_up(divide_up(item_bytes, 4), 2);
}

// A tile's record fills whole 32-byte sectors, since neighbours that share one slow each other down.
LANEFOLD_HOST_DEVICE constexpr int record_words(int item_bytes) {
  return round_up(tagged_words(item_bytes), 4);
}

LANEFOLD_HOST_DEVICE constexpr int tree_levels(int64 tile_count, int fan_out_bits) {
  int levels = 0;
  while (int64{1} << (levels * fan_out_bits) < tile_count) ++levels;
  return levels;
}

// Only complete nodes have a record.
LANEFOLD_HOST_DEVICE constexpr uint64 records_below(int level, uint32 tile_count, int fan_out_bits) {
  uint64 records = 0;
  LANEFOLD_KEEP_ROLLED
  for (int lower = 0; lower < level; ++lower) records += tile_count >> (lower * fan_out_bits);
  return records;
}

}  // namespace lanefold::detail
