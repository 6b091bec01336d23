// The first launch of a level counts each bucket's digits. Blocks share the level's tiles evenly, and the one
// that ends a bucket's count plans its partition.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/plan.hpp>
#include <lanefold/algorithms/sort/sort_kernel.hpp>

namespace lanefold::detail {

template <class Keys, class Values>
class level_counter {
  using Key = typename Keys::item;
  using word = radix_word<Key>;
  static constexpr int rows = radix_tile_of<Keys, Values>.rows();
  static constexpr int tile_items = radix_tile_of<Keys, Values>.items();

 public:
  LANEFOLD_DEVICE level_counter(const sort_items<Keys>& keys, const radix_order& order,
                                const work_lists& lists, int level)
      : keys_(keys), order_(order), lists_(lists), level_(level) {}

  LANEFOLD_DEVICE void run(uint32 blocks) const {
    const uint32 all_tiles = lists_.tile_count(level_);
    const uint32 share = divide_up(all_tiles, blocks);
    uint32 tile = block_index() * share;
    const uint32 end = smaller(tile + share, all_tiles);
    if (tile >= end) return;
    stage_sample(lists_, level_);

    radix_bucket* const buckets = lists_.buckets(level_);
    uint32 number = partition_point<uint32>(0, lists_.bucket_count(level_) - 1,
                                            [&](uint32 at) { return buckets[at + 1].first_tile <= tile; });
    LANEFOLD_KEEP_ROLLED
    for (; tile < end; ++number) {
      const radix_bucket bucket = buckets[number];
      const uint32 my_tiles = smaller(bucket.first_tile + bucket.tile_count, end) - tile;
      for (uint32 at = thread_index(); at < my_tiles; at += digit_values) lists_.owners()[tile + at] = number;

      const bucket_digits<Key> digits(order_, lists_, level_, bucket);
      digit_tally<word> tally = count(bucket, digits, tile, my_tiles);
      // Of the buckets that begin in a block, only one can go on past it.
      shared_tally& shared = lists_.tallies()[bucket.first_tile / share];
      if (my_tiles == bucket.tile_count || add_up(shared, tally, my_tiles, bucket.tile_count))
        bucket_planner<Keys, Values>(order_, lists_, level_, bucket, digits).plan(tally, buckets[number]);
      tile += my_tiles;
      sync_block();
    }
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE digit_tally<word> count(const radix_bucket& bucket,
                                                        const bucket_digits<Key>& digits, uint32 first_tile,
                                                        uint32 tiles) const {
    auto* const counts = reinterpret_cast<uint32*>(staging_memory());
    word_span<word> span;
    bool has_twins = has_values<Values>;
    counts[thread_index()] = 0;
    sync_block();
    LANEFOLD_KEEP_ROLLED
    for (uint32 number = first_tile; number < first_tile + tiles; ++number) {
      const bucket_tile tile(bucket, number, tile_items);
      const auto mine =
          keys_.template load_tile<rows, digit_values>(bucket.place, tile.first, tile.count, thread_index());
      const auto words = make_packet<word, rows>([&](int row) { return digits.word_of(mine[row]); });
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        span.add(words[row]);
        has_twins |= has_twin(mine[row]);
      }
      const auto found = digits.template of_words<rows>([&](int row) { return words[row]; });
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) atomic_add(counts + found[row], uint32{1});
      // The last thread's last row is one of the copies that fill a short tile.
      if (thread_index() == digit_values - 1)
        atomic_add(counts + found[rows - 1], static_cast<uint32>(tile.count - tile_items));
    }
    const block_maximum<uint32> any_twins(has_twins ? 1 : 0, scan_memory(0));
    span = span.of_block(scan_memory(1));
    return {counts[thread_index()], span, any_twins.after_barrier() != 0};
  }

  // Gives whether this block was the last. If so, `tally` becomes the whole bucket's, and `shared` zero
  // again.
  static LANEFOLD_DEVICE bool add_up(shared_tally& shared, digit_tally<word>& tally, uint64 my_tiles,
                                     uint64 bucket_tiles) {
    if (tally.count > 0) atomic_add(shared.counts + thread_index(), tally.count);
    if (thread_index() == 0) {
      atomic_maximum(&shared.not_low, ~uint64{tally.span.low});
      atomic_maximum(&shared.high, tally.span.high);
      atomic_or(&shared.has_twins, uint64{tally.has_twins});
    }
    fence();
    sync_block();
    if (thread_index() == 0) {
      broadcast_words()[0] = atomic_add(&shared.tiles, my_tiles) + my_tiles == bucket_tiles ? 1 : 0;
      fence();
    }
    sync_block();
    if (broadcast_words()[0] == 0) return false;

    const auto read = [](const uint64& sum) {
      uint64 value = 0;
      atomic_load<1>(&sum, &value);
      return value;
    };
    tally = {read(shared.counts[thread_index()]),
             {static_cast<word>(~read(shared.not_low)), static_cast<word>(read(shared.high))},
             read(shared.has_twins) != 0};
    sync_block();
    shared.counts[thread_index()] = 0;
    if (thread_index() == 0) shared.not_low = shared.high = shared.has_twins = shared.tiles = 0;
    return true;
  }

  const sort_items<Keys>& keys_;
  radix_order order_;
  const work_lists& lists_;
  int level_;
};

}  // namespace lanefold::detail
