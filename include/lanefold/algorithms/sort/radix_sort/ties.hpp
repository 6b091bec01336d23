// Finishes the order of a tile whose words are sorted, but hold only a guess above their position. Each run
// of one guess is sorted by its whole keys, by the thread in whose slots it begins.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/tile_order.hpp>

namespace lanefold::detail {

// A bit for each of this thread's slots, which is set if its word ties with the one before.
template <class Key, int Rows>
LANEFOLD_DEVICE uint32 find_ties(const staged_tile<Key, Rows>& tile) {
  if (!tile.has_slots()) return 0;
  constexpr int earlier = 4;
  const auto mine = tile.my_slots(-earlier).template load<earlier + Rows>(0);
  uint32 ties = 0;
  LANEFOLD_UNROLL
  for (int at = 0; at < Rows; ++at)
    ties |= (mine[earlier + at - 1] ^ mine[earlier + at]) <= tile_position_mask ? 1U << at : 0;
  const uint32 of_items = ~(~0U << smaller(tile.count - tile.first_slot(), Rows));
  return ties & of_items & (thread_index() == 0 ? ~1U : ~0U);
}

// One step of an insertion sort of the slots from `first` on.
template <class Key, int Rows>
LANEFOLD_DEVICE void insert_slot(const staged_tile<Key, Rows>& tile, const key_word<Key>& word_of, int first,
                                 int slot) {
  const uint32 moving = tile.words[slot];
  const radix_word<Key> key = word_of(tile.key_of(moving));
  LANEFOLD_KEEP_ROLLED
  for (; slot > first && key < word_of(tile.key_of(tile.words[slot - 1])); --slot)
    tile.words[slot] = tile.words[slot - 1];
  tile.words[slot] = moving;
}

// Every thread must call it.
template <class Key, int Rows>
LANEFOLD_DEVICE void settle_ties(const staged_tile<Key, Rows>& tile, const key_word<Key>& word_of) {
  const uint32 ties = find_ties(tile);
  thread_words()[thread_index()] = ties;
  sync_block();
  const auto is_tie = [&](int slot) {
    return slot < tile.count && (thread_words()[slot / Rows] >> slot % Rows & 1) != 0;
  };
  const uint32 ties_ahead = ties >> 1 | (is_tie(tile.first_slot() + Rows) ? 1U << (Rows - 1) : 0);
  LANEFOLD_KEEP_ROLLED
  for (uint32 runs = ties_ahead & ~ties; runs != 0; runs &= runs - 1) {
    const int first = tile.first_slot() + first_lane_of(runs);
    int slot = first + 1;
    do {
      insert_slot(tile, word_of, first, slot);
    } while (is_tie(++slot));
  }
  sync_block();
}

}  // namespace lanefold::detail
