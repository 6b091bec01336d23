// The launches of a top-k, and the checks on its sizes. A call's width is its k.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/algorithms/sort/top_k/job.hpp>
#include <lanefold/collectives/look_back_tree.hpp>

namespace lanefold::detail {

inline void check_k_of_whole(const call_sizes& sizes) {
  check_not_negative("k", sizes.width);
  if (sizes.width > sizes.count)
    refuse({"k is ", sizes.width, ", but there are only ", sizes.count, " items"});
}

inline void check_k_of_length(const call_sizes& sizes) {
  check_segment_length(sizes);
  check_not_negative("k", sizes.width);
  const int64 rest = sizes.count > 0 ? sizes.count % sizes.extent : 0;
  const int64 shortest = rest > 0 ? rest : sizes.extent;
  if (sizes.width > shortest) refuse({"k is ", sizes.width, ", but a segment has only ", shortest, " items"});
}

// The work finds the other short segments. This also covers a call of no items, which launches nothing.
inline void check_k_of_offsets(const call_sizes& sizes) {
  check_segment_count(sizes);
  check_not_negative("k", sizes.width);
  if (sizes.extent > 0 && sizes.width > sizes.count / sizes.extent) {
    refuse({"k is ", sizes.width, ", but ", sizes.extent, " segments have only ", sizes.count,
            " items between them"});
  }
}

// A block's shape follows from k. None of these figures has been tuned on a GPU.
class top_k_shape {
 public:
  top_k_shape(const call_sizes& sizes, item_facts items)
      : k_(smaller(sizes.width, sizes.count)), key_bytes_(items.bytes) {
    constexpr int most_shared_bytes = 48 << 10;
    const int64 wanted = larger<int64>(k_, warp_lanes / 2);
    while (capacity_ / 8 < wanted && 2 * capacity_ * candidate_bytes() <= most_shared_bytes) capacity_ *= 2;
    while (threads_ / 2 < k_ && threads_ < smaller(capacity_, max_block_threads)) threads_ *= 2;
  }

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] int capacity() const { return capacity_; }
  [[nodiscard]] int shared_bytes() const { return candidate_count_bytes + capacity_ * candidate_bytes(); }

  // Without room for 2k candidates a bar would gain little, so a slice is then only what a block can hold.
  [[nodiscard]] bool streams() const { return k_ <= capacity_ / 2; }

  [[nodiscard]] int64 least_slice_items() const {
    return streams() ? larger(capacity_, 4 * threads_ * top_k_rows(key_bytes_)) : capacity_;
  }

  // Long slices let the bar rise, so there are only enough to fill the GPU. None may have 2^31 items.
  [[nodiscard]] int64 slice_count(int64 count, const tuning& device) const {
    const int64 most = divide_up(count, least_slice_items());
    const int64 filling = larger<int64>(device.filling_tiles * 1024 / threads_, (count >> 30) + 1);
    return streams() ? smaller(most, filling) : most;
  }

  // For two buffers of top_k_lists.
  [[nodiscard]] uint64 list_bytes(int64 slices) const {
    const int64 entries = slices > 1 ? 2 * slices * (streams() ? 2 * k_ : capacity_) : 0;
    return static_cast<uint64>(entries) * (round_up(key_bytes_, 8) + sizeof(int64));
  }

 private:
  [[nodiscard]] int candidate_bytes() const { return key_bytes_ + static_cast<int>(sizeof(uint32)); }

  int64 k_;
  int key_bytes_;
  int capacity_ = warp_lanes;
  int threads_ = warp_lanes;
};

template <bool HasLength>
schedule top_k_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  if (sizes.count == 0) return {};
  const top_k_shape shape(sizes, items);
  int64 slices = shape.slice_count(sizes.count, device);
  const int64 slice_items = divide_up(sizes.count, slices);
  int64 most_pieces = slices;
  if (const int64 length = smaller(sizes.extent, sizes.count); HasLength) {
    most_pieces =
        length % slice_items == 0 ? length / slice_items : smaller(length / slice_items + 2, slices);
    if (length <= larger(slice_items, shape.least_slice_items())) {
      // Blocks take whole segments, which need no merges.
      slices = divide_up(sizes.count, larger<int64>(shape.least_slice_items() / length, 1) * length);
      most_pieces = 1;
    }
  }

  schedule launch{};
  launch.threads = shape.threads();
  launch.shared_bytes = shape.shared_bytes();
  launch.tiles.item_count = sizes.count;
  launch.tiles.tile_count = checked_tile_count(slices, sizes.count);
  // A thread's items are its share of the candidates, and the tree's levels are the rounds of merges.
  launch.tiles.items_per_thread = shape.capacity() / shape.threads();
  launch.tiles.tree_levels = tree_levels(most_pieces, 1);
  launch.steps = 1 + launch.tiles.tree_levels;
  launch.scratch_bytes = most_pieces > 1 ? shape.list_bytes(slices) : 0;
  launch.has_plain_scratch = true;
  return launch;
}

inline uint64 top_k_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  const top_k_shape shape(sizes, items);
  return with_alignment_slack(shape.list_bytes(shape.slice_count(sizes.count, device)));
}

enum class top_k_cut { whole, by_length, by_offsets };

constexpr scheduler top_k_scheduler(int key_bytes, top_k_cut cut) {
  const item_facts items{.bytes = key_bytes, .packet_length = 1};
  if (cut == top_k_cut::by_length)
    return {items, top_k_schedule<true>, top_k_scratch_bound, check_k_of_length};
  return {items, top_k_schedule<false>, top_k_scratch_bound,
          cut == top_k_cut::whole ? check_k_of_whole : check_k_of_offsets};
}

}  // namespace lanefold::detail
