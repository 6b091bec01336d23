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
  LANEFOLD_DEVICE level_counter(const sort_items<Keys>& keys, const radix_order& order, const work_lists& lists,
                                int level)
      : keys_(keys), order_(order), lists_(lists), level_(level) {}

  LANEFOLD_DEVICE void run(uint32 blocks) const {
    const uint32 all_tiles = lists_.tile_count(level_);
    const uint32 share = divide_up(all_tiles, blocks);
    uint32 tile = block_index() * share;
    const uint32 end = smaller(tile + share, all_tiles);
    if (tile >= end) return;

    radix_bucket* const buckets = lists_.buckets(level_);
    uint32 number = partition_point<uint32>(0, lists_.bucket_count(level_) - 1,
                                            [&](uint32 at) { return buckets[at + 1].first_tile <= tile; });
    LANEFOLD_KEEP_ROLLED
    for (; tile < end; ++number) {
      const radix_bucket bucket = buckets[number];
      const uint32 bucket_tiles = lists_.tiles_for(bucket.count);
      const uint32 my_tiles = smaller(bucket.first_tile + bucket_tiles, end) - tile;
      for (uint32 at = thread_index(); at < my_tiles; at += digit_values) lists_.owners()[tile + at] = number;

      digit_tally<word> tally = count(bucket, tile, my_tiles);
      // Of the buckets that begin in a block, only one can go on past it.
      shared_tally& shared = lists_.tallies()[bucket.first_tile / share];
      if (my_tiles == bucket_tiles || add_up(shared, tally, my_tiles, bucket_tiles))
        bucket_planner<Keys, Values>(order_, lists_, level_, bucket).plan(tally, buckets[number]);
      tile += my_tiles;
      sync_block();
    }
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE digit_tally<word> count(const radix_bucket& bucket, uint32 first_tile,
                                                        uint32 tiles) const {
    auto* const counts = reinterpret_cast<uint32*>(staging_memory());
    const radix_digit<Key> digit(order_, bucket.top);
    digit_tally<word> tally{};
    counts[thread_index()] = 0;
    sync_block();
    LANEFOLD_KEEP_ROLLED
    for (uint32 number = first_tile; number < first_tile + tiles; ++number) {
      const bucket_tile tile(bucket, number, tile_items);
      const auto offset_of = [](int row) { return row * digit_values + thread_index(); };
      const auto mine = keys_.template load_tile<rows>(bucket.place, tile.first, tile.count, offset_of);
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        const word bits = digit.window(mine[row]);
        tally.seen.add(bits);
        tally.has_twins |= has_values<Values> || has_twin(mine[row]);
        // A spare counter takes the copies in a short tile, which saves a branch.
        atomic_add(counts + (offset_of(row) < tile.count ? digit.of_word(bits) : digit_values), uint32{1});
      }
    }
    const auto either = [](int a, int b) { return a | b; };
    tally.has_twins = scan_all_threads(int{tally.has_twins}, either, scan_memory(0)).total != 0;
    tally.seen = tally.seen.of_block(scan_memory(1));
    tally.count = counts[thread_index()];
    return tally;
  }

  // Gives whether this block was the last. If so, `tally` becomes the whole bucket's, and `shared` zero again.
  static LANEFOLD_DEVICE bool add_up(shared_tally& shared, digit_tally<word>& tally, uint64 my_tiles,
                                     uint64 bucket_tiles) {
    if (tally.count > 0) atomic_add(shared.counts + thread_index(), tally.count);
    if (thread_index() == 0) {
      atomic_or(&shared.ones, uint64{tally.seen.ones});
      atomic_or(&shared.zeros, uint64{tally.seen.zeros});
      atomic_or(&shared.has_twins, uint64{tally.has_twins});
    }
    fence();
    sync_block();
    if (thread_index() == 0) {
      thread_words()[0] = atomic_add(&shared.tiles, my_tiles) + my_tiles == bucket_tiles ? 1 : 0;
      fence();
    }
    sync_block();
    if (thread_words()[0] == 0) return false;

    const auto read = [](const uint64& sum) {
      uint64 value = 0;
      atomic_load<1>(&sum, &value);
      return value;
    };
    tally = {read(shared.counts[thread_index()]),
             {static_cast<word>(read(shared.ones)), static_cast<word>(read(shared.zeros))},
             read(shared.has_twins) != 0};
    sync_block();
    shared.counts[thread_index()] = 0;
    if (thread_index() == 0) shared.ones = shared.zeros = shared.has_twins = shared.tiles = 0;
    return true;
  }

  const sort_items<Keys>& keys_;
  radix_order order_;
  const work_lists& lists_;
  int level_;
};

}  // namespace lanefold::detail
