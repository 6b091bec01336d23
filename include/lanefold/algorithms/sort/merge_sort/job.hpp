// Everything that one merge sort reads and writes, and what its kernel and host loop share.
#pragma once

#include <lanefold/algorithms/sort/gaps.hpp>
#include <lanefold/algorithms/sort/sort_job.hpp>
#include <lanefold/collectives/merge_path.hpp>
#include <lanefold/operators/order.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

template <class Keys, class Values, class Less, class Segments>
struct merge_sort_job {
  static constexpr bool is_segmented = !is_same<Segments, whole_input>;

  Keys keys;
  Values values;
  Less less;
  Segments segments;
};

// What one block of a GPU merges: some items of each run, into consecutive places.
struct merge_piece {
  int64 left_first;
  int64 right_first;
  int64 out_first;
  int left_count;
  int count;
};

// The shape of a tile on the GPU. In a segmented sort each key has a word beside it, for its segment. The
// figures were chosen on an H200, as the radix sort's were.
struct merge_tile {
  int key_bytes;
  int value_bytes;
  bool is_segmented;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int key_words() const {
    return divide_up(key_bytes, 4) + (is_segmented ? 1 : 0);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int widest_bytes() const {
    return larger(4 * key_words(), round_up(value_bytes, 4));
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int threads() const {
    return widest_bytes() <= 128 ? 256 : 64;
  }
  // An odd number avoids bank conflicts.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items_per_thread() const {
    return 92 / widest_bytes() | 1;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items() const { return threads() * items_per_thread(); }

  // Left alone, the compiler takes too few registers to have a thread's loads in flight at once.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int resident_blocks() const {
    return widest_bytes() <= 8 ? 4 : 0;
  }

  // After its keys, a merge keeps the order of its values.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int item_memory_bytes() const {
    const int for_merging = items() * (key_bytes + (value_bytes > 0 ? 2 : 0));
    return round_up(larger((items() + items_per_thread() + 1) * widest_bytes() + 16, for_merging), 16);
  }

  // After the items, the guards have a sum for each warp and a split for each thread.
  static constexpr int sum_bytes = 64;
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int shared_bytes() const {
    return item_memory_bytes() + sum_bytes + 2 * threads();
  }
};

template <class Keys, class Values, class Less, class Segments>
inline constexpr int least_resident_blocks<merge_sort_job<Keys, Values, Less, Segments>> =
    merge_tile{Keys::item_bytes, Values::item_bytes, !is_same<Segments, whole_input>}.resident_blocks();

// The scratch starts with a word for each round, set if its pieces do not fit together. Then come the pieces.
inline constexpr int most_merge_rounds = 32;

LANEFOLD_HOST_DEVICE constexpr uint64 merge_bookkeeping_bytes(int64 tile_count) {
  return most_merge_rounds * sizeof(uint64) + tile_count * sizeof(merge_piece);
}

// In splitting, a warp's last lane only finds where the piece of the lane before it ends.
inline constexpr int pieces_per_warp = warp_lanes - 1;

// The first launch sorts each tile. Then each doubling of the sorted runs takes these phases, the last only
// with segments.
enum merge_phase : int { split_phase, merge_items_phase, copy_back_phase };

LANEFOLD_HOST_DEVICE constexpr int merge_phases(bool is_segmented) { return is_segmented ? 3 : 2; }

}  // namespace lanefold::detail
