// What one launch of a radix sort leaves in scratch for the next, and where.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/job.hpp>

namespace lanefold::detail {

// More items than a tile holds, which are to be sorted among themselves.
struct alignas(16) radix_bucket {
  int64 first;
  int64 count;
  uint32 first_tile;  // The tiles of a level's buckets are numbered together.
  int top;            // The keys have the same bits from this one up. In the first level it is a guess.
  sort_place place;
  // The count decides the rest.
  bool moves;
  bool needs_order;  // Whether items with the same digit must keep their order.
  bool moves_to_output;
};

// Items that one block sorts on chip, and writes to the output.
struct alignas(16) tile_task {
  int64 first;
  int count;
  sort_place place;
  bool is_sorted;
  index_range segments;  // Those that begin after the first item, if they are given by offsets.
};

inline constexpr int max_radix_levels = radix_levels(8 * max_radix_key_bytes);

struct radix_header {
  uint64 has_bad_offsets;
  uint64 task_count;
  // The number of buckets in the high half and that of their tiles in the low one, so that one atomic adds to
  // both.
  uint64 level_sizes[max_radix_levels];
  uint64 tiles_taken[max_radix_levels];
};

// The blocks that count one bucket add up their findings here.
struct shared_tally {
  uint64 counts[digit_values];
  uint64 ones;
  uint64 zeros;
  uint64 has_twins;
  uint64 tiles;
};

// Byte offsets. The header comes first, and everything up to the buckets starts as zero.
struct radix_layout {
  // A few times what a GPU runs at once. More would only slow the levels that have nothing to do.
  static constexpr int64 most_blocks = 1584;

  radix_tile tile;
  int64 count;
  int levels;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 tile_count() const {
    return divide_up<int64>(count, tile.items());
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 blocks() const {
    return smaller(tile_count(), most_blocks);
  }

  // The segments that begin in one window share a tile, and most likely leave room for the last one's end.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 window_items() const {
    return tile.shared_tile_items(count) / 16 * 15;
  }

  // It is at least the number of windows, and never falls as the count grows.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 most_windows() const {
    return smaller<int64>(count / 512, 320) + count / (tile.items() / 16 * 15) + 1;
  }

  // A window leaves two tasks. So do the items of a shared tile, and each bucket may leave two short ones.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 most_tasks() const {
    return 4 * most_windows() + 2 * levels * tile_count();
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE static constexpr int64 tallies() { return sizeof(radix_header); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 records() const {
    return tallies() + blocks() * int64{sizeof(shared_tally)};
  }
  // Levels take turns with two lists. With bad offsets each window may give a bucket.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 buckets(int list) const {
    const int64 record_bytes = count / tile.items() * digit_values * int64{sizeof(uint64)};
    return records() + record_bytes + list * most_windows() * int64{sizeof(radix_bucket)};
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 tasks() const { return buckets(2); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 owners() const {
    return tasks() + most_tasks() * int64{sizeof(tile_task)};
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 size() const {
    return owners() + 2 * tile_count() * int64{sizeof(uint32)};
  }
};

}  // namespace lanefold::detail
