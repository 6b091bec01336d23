// The second launch of a level moves each bucket's items into the order of their digits. A block ranks a
// tile, stages it in that order, learns where each digit's keys go, and scatters them in coalesced runs.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/digit_places.hpp>
#include <lanefold/algorithms/sort/sort_kernel.hpp>
#include <lanefold/collectives/block_rank.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
class tile_partitioner {
  using Key = typename Keys::item;
  static constexpr int rows = radix_tile_of<Keys, Values>.rows();
  static constexpr int tile_items = radix_tile_of<Keys, Values>.items();
  static constexpr bool stages_values = radix_tile_of<Keys, Values>.staged_value_bytes() > 0;

 public:
  LANEFOLD_DEVICE tile_partitioner(const sort_items<Keys>& keys, const sort_items<Values>& values,
                                   const radix_order& order, const radix_bucket& bucket, uint32 tile)
      : keys_(keys),
        values_(values),
        bucket_(bucket),
        number_(tile),
        tile_(bucket, tile, tile_items),
        digit_of_(order, bucket.top),
        target_(bucket.moves_to_output ? sort_place::output : place_after(bucket.place)) {}

  LANEFOLD_DEVICE void stage(const work_lists& lists, int level, int prefetch_tiles) const {
    const packet<Key, rows> mine = load(keys_);
    if (warp_index() == 0) prefetch(prefetch_tiles);
    const auto digit_of_row = [&](int row) { return digit_of_(mine[row]); };
    const block_ranker<rows> ranker(tile_.count, staging_memory());
    const int digit_count = ranker.count_digits(digit_of_row);
    const digit_places place(lists, level, bucket_, number_, digit_count);
    const int lower_keys = ranker.place_digits(digit_count);
    const packet<int, rows> ranks = ranker.rank(digit_of_row, has_values<Values> || bucket_.needs_order);
    sync_block();

    if (ranker.takes_part()) {
      stage(mine, ranks, staged_keys());
      if constexpr (stages_values) stage(load(values_), ranks, staged_values());
    }
    shifts().set(thread_index(), place.find() - lower_keys);
    sync_block();
    if constexpr (has_values<Values> && !stages_values) move_large_values(mine, ranks);
  }

  LANEFOLD_DEVICE void write_staged() const {
    constexpr int batch = LF_BATCH;
    LANEFOLD_KEEP_ROLLED
    for (int first = thread_index(); first < tile_.count; first += batch * digit_values) {
      const auto offset_of = [&](int row) { return first + row * digit_values; };
      const auto staged = make_packet<Key, batch>([&](int row) { return staged_keys().get(offset_of(row)); });
      const auto indices = make_packet<int64, batch>(
          [&](int row) { return shifts().get(static_cast<int>(digit_of_(staged[row]))) + offset_of(row); });
      const auto is_real = [&](int row) { return offset_of(row) < tile_.count; };
      const auto index_of = [&](int row) { return indices[row]; };
      keys_.template scatter<batch>(target_, is_real, index_of, [&](int row) { return staged[row]; });
      if constexpr (stages_values) {
        values_.template scatter<batch>(target_, is_real, index_of,
                                        [&](int row) { return staged_values().get(offset_of(row)); });
      }
    }
  }

 private:
  [[nodiscard]] static LANEFOLD_DEVICE auto staged_keys() { return staged_items<Key>(staging_memory()); }
  [[nodiscard]] static LANEFOLD_DEVICE auto staged_values() {
    return staged_items<typename Values::item>(staging_memory() + tile_items * Keys::item_bytes);
  }

  // Each digit has an offset here, from where its keys are staged to where they go.
  [[nodiscard]] static LANEFOLD_DEVICE staged_items<int64> shifts() {
    return staged_items<int64>(digit_table());
  }

  // The values are needed once the keys are ranked, and a later tile's keys soon after.
  LANEFOLD_DEVICE void prefetch(int tiles_ahead) const {
    if (tiles_ahead == 0) return;
    if constexpr (stages_values) values_.prefetch(bucket_.place, tile_.first, tile_.count);
    const int64 later = tile_.first + int64{tiles_ahead} * tile_items;
    if (LF_PREFETCH && later + tile_items <= keys_.count()) keys_.prefetch(bucket_.place, later, tile_items);
  }

  template <class Operands>
  [[nodiscard]] LANEFOLD_DEVICE auto load(const sort_items<Operands>& items) const {
    return items.template load_tile<rows>(bucket_.place, tile_.first, tile_.count,
                                          [](int row) { return ranked_offset<rows>(row); });
  }

  template <class T>
  static LANEFOLD_DEVICE void stage(const packet<T, rows>& items, const packet<int, rows>& ranks,
                                    const staged_items<T>& staged) {
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) staged.set(ranks[row], items[row]);
  }

  LANEFOLD_DEVICE void move_large_values(const packet<Key, rows>& keys, const packet<int, rows>& ranks) const {
    const auto targets = make_packet<int64, rows>(
        [&](int row) { return shifts().get(static_cast<int>(digit_of_(keys[row]))) + ranks[row]; });
    LANEFOLD_KEEP_ROLLED
    for (int row = 0; row < rows && ranked_offset<rows>(row) < tile_.count; ++row)
      values_.move(bucket_.place, tile_.first + ranked_offset<rows>(row), target_, targets[row]);
  }

  const sort_items<Keys>& keys_;
  const sort_items<Values>& values_;
  const radix_bucket& bucket_;
  uint32 number_;
  bucket_tile tile_;
  radix_digit<Key> digit_of_;
  sort_place target_;
};

// Blocks take tiles in their order, as the look-back needs. A block asks for its next one while it writes, by
// when no other tile waits for it.
template <class Keys, class Values>
LANEFOLD_DEVICE void partition_level(const sort_items<Keys>& keys, const sort_items<Values>& values,
                                     const radix_order& order, const work_lists& lists, int level,
                                     int prefetch_tiles) {
  const uint32 tile_count = lists.tile_count(level);
  if (block_index() >= tile_count) return;
  const auto take_tile = [&] {
    uint64* const taken = lists.header().tiles_taken + level;
    return thread_index() == 0 ? static_cast<uint32>(atomic_add(taken, uint64{1})) : 0;
  };
  LANEFOLD_KEEP_ROLLED
  for (uint32 next = take_tile(), turn = 0;; turn ^= 1) {
    if (thread_index() == 0) thread_words()[turn] = next;
    sync_block();
    const uint32 tile = thread_words()[turn];
    if (tile >= tile_count) return;
    const radix_bucket bucket = lists.buckets(level)[lists.owners()[tile]];
    const tile_partitioner<Keys, Values> partitioner(keys, values, order, bucket, tile);
    if (bucket.moves) partitioner.stage(lists, level, prefetch_tiles);
    next = take_tile();
    if (bucket.moves) partitioner.write_staged();
  }
}

}  // namespace lanefold::detail
