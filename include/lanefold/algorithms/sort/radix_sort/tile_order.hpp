// The order of a tile's items, as a word for each in shared memory. An item comes from a position, and goes
// to the slot of its word. The word's low bits are that position.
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

  // Rows go in groups, so that their accesses overlap and yet a short tile costs less.
  static constexpr int group_rows = 4;

  staged_items<Key> keys;
  uint32* words;
  int count;

  [[nodiscard]] LANEFOLD_DEVICE Key key_of(uint32 word) const {
    return keys.get(static_cast<int>(word & tile_position_mask));
  }

  [[nodiscard]] static LANEFOLD_DEVICE uint32 position_of(int row) {
    return static_cast<uint32>(row * digit_values + thread_index());
  }

  // Calls visit(row) for the rows of each group that has items.
  template <class Visitor>
  LANEFOLD_DEVICE void for_each_row(const Visitor& visit) const {
    LANEFOLD_UNROLL
    for (int first = 0; first < Rows; first += group_rows) {
      if (first > 0 && first * digit_values >= count) continue;
      LANEFOLD_UNROLL
      for (int row = first; row < first + group_rows; ++row) visit(row);
    }
  }

  // Where it works on slots, a thread has consecutive ones.
  [[nodiscard]] static LANEFOLD_DEVICE int first_slot() { return thread_index() * Rows; }
  [[nodiscard]] LANEFOLD_DEVICE bool has_slots() const { return first_slot() < count; }

  [[nodiscard]] LANEFOLD_DEVICE staged_items<uint32> my_slots(int offset = 0) const {
    return staged_items<uint32>(reinterpret_cast<uint8*>(words + first_slot() + offset));
  }

  // The positions that the groups with items cover.
  [[nodiscard]] LANEFOLD_DEVICE int padded_count() const {
    return round_up(count, group_rows * digit_values);
  }
};

}  // namespace lanefold::detail
