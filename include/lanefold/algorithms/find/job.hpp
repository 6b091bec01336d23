// Everything that one search for a first hit reads and writes.
#pragma once

#include <lanefold/algorithms/find/neighbours.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/operators/order.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// If it TestsNeighbours, the test takes a tuple of an item's predecessor and the item, from item 1 on.
template <bool TestsNeighbours, class In, class Test, class OutIndex, class OutFound>
struct find_job {
  static constexpr int first_tested = TestsNeighbours ? 1 : 0;

  In in;
  Test test;
  OutIndex out_index;
  OutFound out_found;

  static LANEFOLD_HOST_DEVICE int64 tested_count(int64 count) {
    return larger<int64>(count - first_tested, 0);
  }

  // What the test takes. There must be at least one such item.
  LANEFOLD_CALLS_USER_CODE
  [[nodiscard]] LANEFOLD_HOST_DEVICE auto tested_items() const {
    if constexpr (TestsNeighbours) {
      return neighbours_iterator<In>(in + 1);
    } else {
      return in;
    }
  }

  // `hit` counts among the tested items, and is at least their number if there is none.
  LANEFOLD_CALLS_USER_CODE
  template <class Side>
  LANEFOLD_HOST_DEVICE void write_answer(int64 hit, int64 count) const {
    const bool is_found = hit < tested_count(count);
    Side::write(out_index, 0, is_found ? hit + first_tested : count);
    Side::write(out_found, 0, is_found);
  }
};

// The test of is_sorted.
template <class Side, class Less>
struct is_descent {
  Less order;

  LANEFOLD_CALLS_USER_CODE
  template <class Item>
  LANEFOLD_HOST_DEVICE bool operator()(const tuple<Item, Item>& neighbours) const {
    return detail::goes_before<Side>(order, get<1>(neighbours), get<0>(neighbours));
  }
};

// Blocks form bands, and in each of its rounds a band takes one run of neighbouring tiles. So the blocks that
// a GPU runs at once read little past a hit, and few are left to start after it. Bands that lived longer
// would stay unevenly spread over the multiprocessors.
struct find_bands {
  static constexpr int most = 16;

  int blocks;  // Of one band.
  int rounds;

  // The tiling has no lines, so their numbers are free.
  LANEFOLD_HOST_DEVICE void store_in(tiling& tiles) const {
    tiles.lines.lanes = blocks;
    tiles.chunks = rounds;
  }

  static LANEFOLD_HOST_DEVICE find_bands of(const tiling& tiles) { return {tiles.lines.lanes, tiles.chunks}; }
};

// A block's shared memory.
struct find_memory {
  static constexpr int max_tree_levels = 16;

  int64 warp_hits[max_block_warps];
  int64 level_hits[max_tree_levels];
  bool stops[2];  // Rounds take turns, so that each needs only one barrier.
};

}  // namespace lanefold::detail
