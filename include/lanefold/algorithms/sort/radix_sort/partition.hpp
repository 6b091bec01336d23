// The second launch of a level moves each bucket's items into the order of their digits. A block ranks a
// tile, stages it in that order, learns where each digit's keys go, and scatters them in coalesced runs.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/bucket_digits.hpp>
#include <lanefold/algorithms/sort/radix_sort/digit_places.hpp>
#include <lanefold/algorithms/sort/sort_kernel.hpp>
#include <lanefold/collectives/block_rank.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
class tile_partitioner {
  using Key = typename Keys::item;
  static constexpr int rows = radix_tile_of<Keys, Values>.rows();
  static constexpr int tile_items = radix_tile_of<Keys, Values>.items();
  static constexpr bool is_light = radix_tile_of<Keys, Values>.is_light();
  static constexpr bool stages_values = radix_tile_of<Keys, Values>.staged_value_bytes() > 0;

 public:
  LANEFOLD_DEVICE tile_partitioner(const sort_items<Keys>& keys, const sort_items<Values>& values,
                                   const radix_bucket& bucket, const bucket_digits<Key>& digits, uint32 tile)
      : keys_(keys),
        values_(values),
        bucket_(bucket),
        digits_(digits),
        number_(tile),
        tile_(bucket, tile, tile_items) {}

  LANEFOLD_DEVICE void stage(const work_lists& lists, int level) const {
    if constexpr (stages_values) values_.prefetch_tile(bucket_.place, tile_.first, tile_.count);
    const packet<Key, rows> mine = load(keys_);
    packet<uint32, rows> ranks = digits_.of_keys(mine);
    block_ranker<rows> ranker(tile_.count, staging_memory());
    const uint32 digit_count = ranker.count_digits(ranks);
    const digit_places place(lists, level, bucket_, number_, digit_count);
    const uint32 lower_keys = ranker.place_digits(digit_count);
    [[maybe_unused]] const auto my_values = load_if_staged(values_);
    ranker.template rank<has_values<Values> ? rows : 4>(ranks, has_values<Values> || bucket_.needs_order);
    sync_block();

    if (ranker.takes_part()) {
      stage(mine, ranks, staged_keys());
      if constexpr (stages_values) stage(my_values, ranks, staged_values());
    }
    shifts().set(thread_index(), place.find<is_light ? 4 : 1>() - lower_keys);
    sync_block();
    if constexpr (has_values<Values> && !stages_values) move_large_values(mine, ranks);
  }

  LANEFOLD_DEVICE void write_staged() const {
    for_each_batch<is_light ? 4 : 2>(tile_.count, [&]<int Rows>(int first) {
      const auto staged = [&]<class T>(const staged_items<T>& items) {
        return make_packet<T, Rows>([&](int row) { return items.get(first + row * digit_values); });
      };
      const packet<Key, Rows> keys = staged(staged_keys());
      const packet<uint32, Rows> digits = digits_.of_keys(keys);
      const auto indices = make_packet<int64, Rows>(
          [&](int row) { return shifts().get(static_cast<int>(digits[row])) + row * digit_values; });
      const auto index_of = [&](int row) { return within_bucket(indices[row], first); };
      keys_.store(bucket_.target, first, keys, index_of);
      if constexpr (stages_values) values_.store(bucket_.target, first, staged(staged_values()), index_of);
    });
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

  // An iterator may give other keys now than when they were counted, as a scatter with repeated indices does.
  // Then a part can overflow. `index` counts from `origin`.
  [[nodiscard]] LANEFOLD_DEVICE int64 within_bucket(int64 index, [[maybe_unused]] int origin) const {
    if constexpr (sort_items<Keys>::are_plain_memory) {
      return index;
    } else {
      return smaller(index, bucket_.first + bucket_.count - 1 - origin);
    }
  }

  template <class Operands>
  [[nodiscard]] LANEFOLD_DEVICE auto load(const sort_items<Operands>& items) const {
    return items.template load_tile<rows, warp_lanes>(bucket_.place, tile_.first, tile_.count,
                                                      ranked_offset<rows>(0));
  }

  [[nodiscard]] LANEFOLD_DEVICE auto load_if_staged([[maybe_unused]] const sort_items<Values>& values) const {
    if constexpr (stages_values) {
      return load(values);
    } else {
      return no_values{};
    }
  }

  template <class T>
  static LANEFOLD_DEVICE void stage(const packet<T, rows>& items, const packet<uint32, rows>& ranks,
                                    const staged_items<T>& staged) {
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) staged.set(static_cast<int>(ranks[row]), items[row]);
  }

  LANEFOLD_DEVICE void move_large_values(const packet<Key, rows>& keys,
                                         const packet<uint32, rows>& ranks) const {
    const packet<uint32, rows> digits = digits_.of_keys(keys);
    const auto targets = make_packet<int64, rows>(
        [&](int row) { return shifts().get(static_cast<int>(digits[row])) + ranks[row]; });
    LANEFOLD_KEEP_ROLLED
    for (int row = 0; row < rows && ranked_offset<rows>(row) < tile_.count; ++row)
      values_.move(bucket_.place, tile_.first + ranked_offset<rows>(row), bucket_.target,
                   within_bucket(targets[row], 0));
  }

  const sort_items<Keys>& keys_;
  const sort_items<Values>& values_;
  const radix_bucket& bucket_;
  const bucket_digits<Key>& digits_;
  uint32 number_;
  bucket_tile tile_;
};

// Blocks take tiles in their order, as the look-back needs. A block asks for its next one while it writes, by
// when no other tile waits for it.
template <class Keys, class Values>
LANEFOLD_DEVICE void partition_level(const sort_items<Keys>& keys, const sort_items<Values>& values,
                                     const radix_order& order, const work_lists& lists, int level) {
  const uint32 tile_count = lists.tile_count(level);
  if (block_index() >= tile_count) return;
  stage_sample(lists, level);
  const auto take_tile = [&] {
    uint64* const taken = lists.header().tiles_taken + level;
    return thread_index() == 0 ? static_cast<uint32>(atomic_add(taken, uint64{1})) : 0;
  };
  LANEFOLD_KEEP_ROLLED
  for (uint32 next = take_tile(), turn = 0;; turn ^= 1) {
    if (thread_index() == 0) broadcast_words()[turn] = next;
    sync_block();
    const uint32 tile = broadcast_words()[turn];
    if (tile >= tile_count) return;
    const radix_bucket bucket = lists.buckets(level)[lists.owners()[tile]];
    const bucket_digits<typename Keys::item> digits(order, lists, level, bucket);
    const tile_partitioner<Keys, Values> partitioner(keys, values, bucket, digits, tile);
    const bool moves = bucket.target != bucket.place;
    if (moves) partitioner.stage(lists, level);
    next = take_tile();
    if (moves) partitioner.write_staged();
  }
}

}  // namespace lanefold::detail
