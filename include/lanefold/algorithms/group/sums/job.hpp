// How sums by group are cut into work, and what their launches leave in scratch for one another.
#pragma once

#include <lanefold/algorithms/group/job.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// An item as it waits to be added, and a sum as it waits to be rounded or wrapped.
template <class T>
using addend = conditional<is_integer<T>, conditional<(sizeof(T) > 4), uint64, uint32>, float>;
template <class T>
using wide_sum = conditional<is_integer<T>, uint64, double>;

template <class T, class Item>
LANEFOLD_HOST_DEVICE addend<T> addend_of(const Item& item) {
  return static_cast<addend<T>>(detail::convert<T>(item));  // NOLINT(bugprone-signed-char-misuse): a number
}

// The init joins in before the only rounding.
LANEFOLD_CALLS_USER_CODE
template <class Side, class T, class Init>
LANEFOLD_HOST_DEVICE T finished_sum(wide_sum<T> sum, [[maybe_unused]] const Init& init,
                                    [[maybe_unused]] int64 group) {
  if constexpr (has_init<Init>) {
    const T start = detail::convert<T>(read_init<Side>(init, group));
    return sum == 0 ? start : static_cast<T>(addend_of<T>(start) + sum);
  } else {
    return static_cast<T>(sum);
  }
}

// A bucket is as many consecutive groups as a block has sums for in shared memory.
inline constexpr int bucket_bits = 12;
inline constexpr int bucket_groups = 1 << bucket_bits;

// A round takes these steps for up to `round_buckets`. One bucket alone needs only the last two.
enum sum_step : int { split_step, share_out_step, add_step, write_sums_step, steps_of_round };
inline constexpr int round_buckets = 4096;
inline constexpr int64 round_groups = int64{round_buckets} * bucket_groups;

// One block adds up one share: what some consecutive tiles have of one bucket.
struct alignas(16) bucket_share {
  uint32 bucket;
  uint32 first_tile;
  uint32 end_tile;
};

struct alignas(8) share_list {
  uint32 first;
  uint32 count;
};

struct sum_layout {
  static constexpr int tile_bytes = 32 << 10;  // Of addends.
  static constexpr int few_groups = 512;

  // So many tiles keep a bucket's borders side by side. Else each run would cost one more sector to find.
  static constexpr int band_tiles = 4;

  int64 count;
  int64 size;  // The number of groups.
  int addend_bytes;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool is_split() const { return size > bucket_groups; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int tile_items() const { return tile_bytes / addend_bytes; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr uint32 tiles() const {
    return static_cast<uint32>(divide_up<int64>(count, tile_items()));
  }

  // Empty tiles fill up the last band.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr uint32 split_tiles() const {
    return round_up<uint32>(tiles(), band_tiles);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int groups_of_round(int round) const {
    return static_cast<int>(smaller(size - round * round_groups, int64{round_groups}));
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int buckets_of_round(int round) const {
    return divide_up(groups_of_round(round), int{bucket_groups});
  }

  // Each share leaves a sum for each group of its bucket.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int share_groups() const {
    return static_cast<int>(smaller<int64>(size, bucket_groups));
  }

  // A split bucket has a share for every so many items.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 share_items() const {
    return larger<int64>(divide_up<int64>(count, 1024), 4 * tile_items());
  }

  // Without a split there are just this many: a few waves of blocks, or fewer where each leaves many sums.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr uint32 most_shares() const {
    if (!is_split()) return smaller(tiles(), size <= few_groups ? 1584U : 528U);
    const int64 filled_buckets = smaller<int64>(buckets_of_round(0), count);
    return static_cast<uint32>(filled_buckets + smaller(tiles() / 4, 1024U));
  }

  // These are byte offsets in the scratch, which begins with the number of shares.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 sums() const { return 32; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 shares() const {
    return sums() + round_up<int64>(int64{8} * most_shares() * share_groups(), 32);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 addends() const {
    return shares() + round_up<int64>(int64{sizeof(bucket_share)} * most_shares(), 32);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 members() const {
    return addends() + int64{tile_bytes} * tiles();
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 share_lists() const {
    return members() + int64{2} * tile_items() * tiles();
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 run_borders() const {
    return share_lists() + int64{sizeof(share_list)} * buckets_of_round(0);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 scratch_bytes() const {
    return is_split() ? run_borders() + int64{2} * (buckets_of_round(0) + 1) * split_tiles() : shares();
  }

  // Shared memory begins with some words for the block's folds. A split's counters have two bytes each.
  static constexpr int fold_bytes = 256;
  static constexpr int table_bytes = 3 * 4 * bucket_groups + 3 * bucket_groups / 8;
  static constexpr int counter_bytes = 2 * round_buckets;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int shared_bytes() const {
    const int split_bytes = counter_bytes + tile_bytes + 2 * tile_items();
    return fold_bytes + (is_split() ? larger(split_bytes, int{table_bytes}) : table_bytes);
  }
};

inline constexpr int group_sums_resident_blocks = 3;

template <class... Parts>
inline constexpr int least_resident_blocks<group_sums_job<Parts...>> = group_sums_resident_blocks;

}  // namespace lanefold::detail
