// The order of a tile's items, as a word for each in shared memory. Its low bits are the item's position.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/work_lists.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

inline constexpr int tile_position_bits = 13;
inline constexpr uint32 tile_position_mask = (1U << tile_position_bits) - 1;

template <class Key, int Rows>
struct staged_tile {
  static_assert(Rows * digit_values <= tile_position_mask);

  // There is room for this many words on either side.
  static constexpr int margin = 8;

  staged_items<Key> keys;
  uint32* words;
  int count;

  [[nodiscard]] LANEFOLD_DEVICE Key key_of(uint32 word) const {
    return keys.get(static_cast<int>(word & tile_position_mask));
  }

  [[nodiscard]] static LANEFOLD_DEVICE uint32 position_of(int row) {
    return static_cast<uint32>(row * digit_values + thread_index());
  }

  // Calls visit(row). Rows go in fours, so that their accesses overlap and yet a short tile costs less.
  template <class Visitor>
  LANEFOLD_DEVICE void for_each_row(const Visitor& visit) const {
    LANEFOLD_UNROLL
    for (int first = 0; first < Rows; first += 4) {
      if (first > 0 && first * digit_values >= count) break;
      LANEFOLD_UNROLL
      for (int row = first; row < first + 4; ++row) visit(row);
    }
  }

  // The positions that those rows cover.
  [[nodiscard]] LANEFOLD_DEVICE int padded_count() const { return round_up(count, 4 * digit_values); }
};

}  // namespace lanefold::detail
