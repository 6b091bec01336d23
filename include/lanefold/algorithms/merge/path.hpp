// What merges and set operations share: two inputs, and the pieces into which a path through them is cut.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/collectives/merge_path.hpp>
#include <lanefold/operators/order.hpp>
#include <lanefold/simt/tiling.hpp>

namespace lanefold::detail {

// Both have items of one type.
template <class Left, class Right>
struct two_inputs {
  using item = value_of<Left>;
  static constexpr int item_bytes = sizeof(item);

  Left left;
  Right right;
};

using input_cut = path_cut<int64>;

// The items between two cuts. Its offsets count those on the left, and then those on the right.
struct path_piece {
  input_cut first;
  int left_count;
  int count;
};

// The cuts of inputs that are not sorted may cross. The piece then has fewer items, but lies within both.
LANEFOLD_HOST_DEVICE path_piece piece_between(input_cut first, input_cut end, int most_items) {
  const auto left = static_cast<int>(clamped<int64>(end.left - first.left, 0, most_items));
  const auto right = static_cast<int>(clamped<int64>(end.right - first.right, 0, most_items - left));
  return {first, left, left + right};
}

// The cut after `taken` items: on the balanced path if it KeepsPairs, and else on the merge path. Other cuts
// are sought every `distance` items.
LANEFOLD_CALLS_USER_CODE
template <class Side, bool KeepsPairs, class Keys, class Less>
LANEFOLD_HOST_DEVICE input_cut find_cut(const Keys& keys, input_cut counts, const Less& less, int64 taken,
                                        int64 distance) {
  using Key = typename Keys::item;
  const auto left_key = [&](int64 index) { return Side::read(keys.left, index); };
  const auto right_key = [&](int64 index) { return Side::read(keys.right, index); };
  const auto is_less = [&](const Key& a, const Key& b) { return goes_before<Side>(less, a, b); };
  int64 span = smaller(smaller(counts.left, counts.right), distance);
  while (span < smaller(counts.left, counts.right)) span *= 2;
  const input_cut cut = merge_cut(taken, counts, span, left_key, right_key, is_less);
  if constexpr (KeepsPairs) {
    return balanced_cut(cut, counts, left_key, right_key, is_less);
  } else {
    return cut;
  }
}

// A warp's copies to shared memory are fastest where they take whole lines of the cache.
inline constexpr int cache_line_bytes = 128;

// The shape of a tile on the GPU, and of its shared memory. The figures were chosen on an H200.
struct path_tile {
  int key_bytes;
  int value_bytes;
  bool keeps_pairs;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int widest_bytes() const {
    return round_up(larger(key_bytes, value_bytes), 4);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int threads() const {
    return widest_bytes() <= 128 ? 256 : 64;
  }
  // An odd number avoids bank conflicts.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items_per_thread() const {
    return 124 / widest_bytes() | 1;
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int items() const { return threads() * items_per_thread(); }

  // A balanced cut may take one item more, for which the tile must have room.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int cut_distance() const {
    return items() - (keeps_pairs ? 1 : 0);
  }

  // A thread's results then just fit its registers. A fifth block has work while others look back.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int resident_blocks() const {
    if (widest_bytes() > 8) return 0;
    return keeps_pairs ? 5 : 4;
  }

  // Each run of keys may have to skip some bytes to be aligned as it is in memory, and a spare key may follow
  // them. Then come the order of the values or the threads' cuts, a word for each warp, and one for each
  // level of a look-back.
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int order_at() const {
    return items() * key_bytes + round_up(key_bytes, 2 * cache_line_bytes);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int thread_cuts_at() const {
    return order_at() + (value_bytes > 0 ? 2 * items() : 0);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int warp_words_at() const {
    return thread_cuts_at() + (keeps_pairs ? threads() * int{sizeof(path_cut<int>)} : 0);
  }
  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int level_words_at() const {
    return warp_words_at() + 8 * max_block_warps;
  }
};

// The first launch finds the cuts, and the second works through the pieces. A single piece needs no cuts.
enum path_step : int { cutting_step, pieces_step };

// In cutting, a warp's last lane only finds where the piece of the lane before it ends.
inline constexpr int cuts_per_warp = warp_lanes - 1;

// Scratch has the pieces' borders, and then a record that is set if any two of those cross.
LANEFOLD_HOST_DEVICE constexpr int64 cut_records(int64 piece_count) {
  return piece_count > 1 ? piece_count + 2 : 0;
}

}  // namespace lanefold::detail
