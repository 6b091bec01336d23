// Sums by integer keys. Where the keys turn out to lie close together, each is a numbered group, and the sums
// need no sort. The launches that find this out and add come first. Then the sort's have nothing left to do.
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

LANEFOLD_HOST_DEVICE constexpr bool may_be_dense(number key) { return key.is_integer() && key.bytes <= 8; }

enum dense_step : int {
  measure_keys_step,
  join_spans_step,
  split_keys_step,
  share_keys_step,
  add_keys_step,
  rank_keys_step,
  write_keys_step,
  dense_steps
};

// The keys' ordered bits are among the `size` from `low` on. If they lie too far apart, `size` is zero.
struct key_span {
  uint64 low;
  int64 size;
};

// Byte offsets in the scratch. The span comes first, and the scratch of the sums or of the sort last.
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

}  // namespace lanefold::detail
