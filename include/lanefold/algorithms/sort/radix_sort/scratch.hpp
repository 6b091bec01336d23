// What one launch of a radix sort leaves in scratch for the next, and where.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/job.hpp>

namespace lanefold::detail {

// What is known of some keys: they differ in no word above this one, and in this one they lie within bounds.
struct key_bounds {
  uint64 low;
  uint64 high;
  int word;
};

// More items than a tile holds, which are to be sorted among themselves.
struct alignas(16) radix_bucket {
  int64 first;
  int64 count;
  uint64 low;  // These three are its keys' bounds. In the first level the sample stands in for two of them.
  uint64 high;
  uint8 word;
  sort_place place;
  sort_place target;  // The count decides this and the next. Items that stay have their own place.
  bool needs_order;   // Whether items with the same digit must keep their order.
  uint32 first_tile;  // The tiles of a level's buckets are numbered together.
  uint32 tile_count;
  // A record has a word for each digit. Whole tiles never share one, and a last tile, which may be short,
  // needs none.
  uint32 first_record;
};

// Items that one block sorts on chip, and writes to the output.
struct alignas(16) tile_task {
  int64 first;
  int count;
  sort_place place;
  bool is_sorted;
  uint16 unused;         // As padding, it would be read without having been written.
  index_range segments;  // Those that it touches, if there are several and they are given by offsets.
};

// bucket_digits.hpp says what the parts mean.
struct key_sample {
  uint64 low;
  uint64 high;
  uint64 gap_first;
  uint64 gap_end;
  uint64 is_uneven;
  uint32 shares[digit_values];
};

inline constexpr int max_radix_levels = radix_levels(8 * max_radix_key_bytes - 1, 8 * max_radix_key_bytes);

struct alignas(16) radix_header {
  uint64 has_bad_offsets;
  uint64 task_count;
  // The number of buckets in the high half and that of their tiles in the low one, so that one atomic adds to
  // both.
  uint64 level_sizes[max_radix_levels];
  uint64 tiles_taken[max_radix_levels];
  key_sample sample;
};

// The blocks that count one bucket add up their findings here.
struct shared_tally {
  uint64 counts[digit_values];
  uint64 not_low;  // It is a complement, so that it too starts at zero.
  uint64 high;
  uint64 has_twins;
  uint64 tiles;
};

// Byte offsets. The header comes first. The records and the tallies start as zero.
struct radix_layout {
  uint32 tile_count;  // That of the call's count, even where a future one is less.
  int levels;

  // It travels in two members of the tiling that a sort has no other use for.
  LANEFOLD_HOST_DEVICE constexpr void store_in(tiling& tiles) const {
    tiles.lines.tiles = tile_count;
    tiles.chunks = levels;
  }

  [[nodiscard]] static LANEFOLD_HOST_DEVICE constexpr radix_layout of(const tiling& tiles) {
    return {tiles.lines.tiles, tiles.chunks};
  }

  // A few times what a GPU runs at once. More would only slow the levels that have nothing to do.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr uint32 blocks() const { return smaller(tile_count, 1584U); }

  // This is more than there are windows, or full shared tiles.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 most_windows() const {
    return 300 + int64{2} * tile_count;
  }

  // A window leaves two tasks. So do the items of a shared tile, and each bucket may leave two short ones.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 most_tasks() const {
    return 4 * most_windows() + int64{2} * levels * tile_count;
  }

  // Levels take turns with two lists. With bad offsets each window may give a bucket.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 buckets(int list) const {
    return bytes_of<radix_header>(1) + bytes_of<radix_bucket>(list * most_windows());
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 owners() const { return buckets(2); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 records() const {
    return owners() + bytes_of<uint32>(int64{4} * tile_count);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 tallies() const {
    return records() + bytes_of<uint64[digit_values]>(tile_count);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 tasks() const {
    return tallies() + bytes_of<shared_tally>(blocks());
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 size() const {
    return tasks() + bytes_of<tile_task>(most_tasks());
  }

  template <class T>
  [[nodiscard]] static LANEFOLD_HOST_DEVICE constexpr int64 bytes_of(int64 count) {
    return count * int64{sizeof(T)};
  }
};

}  // namespace lanefold::detail
