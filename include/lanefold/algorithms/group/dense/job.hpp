// Sums by integer keys. Where the keys turn out to lie close together, or to be few enough for a hash table,
// each is a numbered group, and the sums need no sort. The launches that find this out and add come first.
// Then the sort's have nothing left to do.
#pragma once

#include <lanefold/algorithms/group/sorted/job.hpp>
#include <lanefold/algorithms/group/sums/job.hpp>

namespace lanefold::detail {

// `Job` is the sorted_groups_job that serves all other keys.
template <class Job>
struct dense_keys_job {
  Job job;
};

template <class Job, int Phase>
inline constexpr int least_resident_blocks<dense_keys_job<Job>, Phase> = least_resident_blocks<Job, Phase>;
template <class Job>
inline constexpr int kernel_phases<dense_keys_job<Job>> = kernel_phases<Job>;

// These launches share the sort's smallest kernel, which leaves room for as many blocks as the sums want.
inline constexpr uint8 dense_phase = counting_phase;

LANEFOLD_HOST_DEVICE constexpr bool may_be_dense(number key) { return key.is_integer() && key.bytes <= 8; }

enum dense_step : int {
  measure_keys_step,
  join_spans_step,
  hash_keys_step,  // Only keys that lie far apart need this and the next two.
  sort_lists_step,
  rank_lists_step,
  split_keys_step,
  share_keys_step,
  add_keys_step,
  rank_keys_step,  // Far keys have their ranks by then, and are written.
  write_keys_step,
  dense_steps
};

// What the launches have found out about the keys.
struct key_facts {
  uint64 low;  // The keys' ordered bits are among the `span` from this on.
  int64 span;  // It is zero if they lie too far apart.
  uint32 has_overflowed;
  uint32 sampled_keys;  // These two count distinct keys.
  uint32 hashed_keys;

  [[nodiscard]] LANEFOLD_DEVICE bool need_sort() const { return span == 0 && has_overflowed != 0; }
};

// Byte offsets in the scratch. The facts come first, and the scratch of the table, the sums or the sort last.
struct dense_layout {
  static constexpr int tile_items = 32 * max_block_threads;
  static constexpr int most_measuring_blocks = 528;

  int64 count;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int measuring_blocks() const {
    return static_cast<int>(smaller<int64>(divide_up<int64>(count, tile_items), most_measuring_blocks));
  }

  // A small sort is quicker than the launches that would avoid it.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool is_tried() const { return count >= 1 << 14; }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 most_keys() const {
    return smaller<int64>(count / 2, 1 << 21);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 words() const {
    return round_up<int64>(most_keys(), 256) / 32;
  }

  // Each measuring block's lowest and highest key.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 spans() const { return 32; }
  // A bit for each key that occurs, and for each word of those the number of bits in the words before.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 bitmap() const {
    return spans() + int64{16} * most_measuring_blocks;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 ranks() const { return bitmap() + 4 * words(); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 size() const { return ranks() + 4 * words(); }
};

// The hash table has a part for each bucket of the sums, and a list of each part's keys.
struct key_table_layout {
  static constexpr int list_keys = bucket_groups / 2;
  static constexpr int length_stride = 128;  // Atomics on one cache line would take turns.
  static constexpr int tile_items = 8 * max_block_threads;
  static constexpr int blocks_of_list = 8;
  static constexpr int sample_items = 8 * max_block_threads;

  int64 count;

  // Where keys have fewer items each than this allows, a sort is quicker. There is an upper limit because
  // ranking compares every part with every other.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int parts() const {
    return static_cast<int>(clamped<int64>(count / (32 * bucket_groups), 1, 128));
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int slots() const { return parts() * bucket_groups; }

  // Among n equally frequent keys, a sample of s items has about s * s / 2n repeats. With half of those that
  // a full table would give, it is not worth trying.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr bool may_hold(uint32 sampled_keys) const {
    const int64 repeats = sample_items - int64{sampled_keys};
    return 4 * repeats * list_keys * parts() >= int64{sample_items} * sample_items;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr uint32 hashing_blocks() const {
    return static_cast<uint32>(smaller<int64>(divide_up<int64>(count, tile_items), 1584));
  }

  // These are byte offsets. The slots come first, and the scratch of the sums last.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 lists() const { return int64{8} * slots(); }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 lengths() const {
    return lists() + int64{8} * list_keys * parts();
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 ranks() const {
    return lengths() + int64{length_stride} * parts();
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 item_slots() const {
    return ranks() + int64{4} * slots();
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int64 size() const {
    return item_slots() + round_up<int64>(4 * count, 32);
  }
};

}  // namespace lanefold::detail
