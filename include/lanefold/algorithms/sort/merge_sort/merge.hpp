// One block merges one piece: its keys in shared memory, and its values by where their keys came from.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/guards.hpp>
#include <lanefold/algorithms/sort/sort_kernel.hpp>
#include <lanefold/collectives/serial_merge.hpp>

namespace lanefold::detail {

// Fills each place of the piece with the item at source_of(place).
template <int Rows, class Operands, class Source>
LANEFOLD_DEVICE void move_items(const sort_items<Operands>& items, sort_place from, sort_place to,
                                const merge_piece& piece, const Source& source_of) {
  if constexpr (has_values<Operands>) {
    const auto offset_of = [](int row) { return row * block_threads() + thread_index(); };
    const auto moved = items.template gather<Rows>(
        from, [&](int row) { return source_of(smaller(offset_of(row), piece.count - 1)); });
    items.template scatter<Rows>(
        to, [&](int row) { return offset_of(row) < piece.count ? piece.out_first + offset_of(row) : -1; },
        [&](int row) { return moved[row]; });
  }
}

template <int Threads, int ItemsPerThread, class Keys, class Values, class Less>
LANEFOLD_DEVICE void merge(const sort_items<Keys>& keys, const sort_items<Values>& values, sort_place from,
                           sort_place to, const merge_piece& piece, const Less& less,
                           [[maybe_unused]] uint8* guard_memory) {
  using Key = typename Keys::item;
  const staged_items<Key> staged(shared_memory());
  const staged_items<uint16> order(shared_memory() + Threads * ItemsPerThread * Keys::item_bytes);
  const auto offset_of = [](int row) { return row * Threads + thread_index(); };
  const auto source_of = [&](int offset) {
    return offset < piece.left_count ? piece.left_first + offset
                                     : piece.right_first + (offset - piece.left_count);
  };

  const auto loaded = keys.template gather<ItemsPerThread>(
      from, [&](int row) { return source_of(smaller(offset_of(row), piece.count - 1)); });
  LANEFOLD_UNROLL
  for (int row = 0; row < ItemsPerThread; ++row) staged.set(offset_of(row), loaded[row]);
  sync_block();

  const int first = thread_index() * ItemsPerThread;
  packet<Key, ItemsPerThread> merged;
  const staged_runs runs{{0, piece.left_count}, {piece.left_count, piece.count}};
  [[maybe_unused]] const staged_run taken =
      serial_merge<ItemsPerThread>(staged, runs, first, less, [&](int item, const Key& key, int offset) {
        merged[item] = key;
        if constexpr (has_values<Values>) order.set(first + item, static_cast<uint16>(offset));
      });
  bool is_merged = true;
  if constexpr (needs_guards<Less, Key>) is_merged = splits_fit(taken, piece.left_count, guard_memory);
  sync_block();
  if (is_merged) {
    LANEFOLD_UNROLL
    for (int item = 0; item < ItemsPerThread; ++item) staged.set(first + item, merged[item]);
  }
  sync_block();

  keys.template scatter<ItemsPerThread>(
      to, [&](int row) { return offset_of(row) < piece.count ? piece.out_first + offset_of(row) : -1; },
      [&](int row) { return staged.get(offset_of(row)); });
  move_items<ItemsPerThread>(values, from, to, piece,
                             [&](int place) { return source_of(is_merged ? order.get(place) : place); });
}

}  // namespace lanefold::detail
