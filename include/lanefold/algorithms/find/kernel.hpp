// A search for a first hit, in one launch. Each block goes through its tiles in order until it learns of a
// hit in an earlier one, and the look-back tree then gives the lowest of the blocks' hits.
#pragma once

#include <lanefold/algorithms/find/job.hpp>
#include <lanefold/collectives/look_back.hpp>

namespace lanefold::detail {

inline constexpr int64 no_hit = 0x7fff'ffff'ffff'ffff;

// A word of scratch that names some tile with a hit. Blocks may overwrite one another's, which costs only
// time.
class hit_notice {
 public:
  static constexpr int words = record_words(sizeof(uint32));

  LANEFOLD_DEVICE hit_notice(const tiling& tiles, bool* stops) : tiles_(tiles), stops_(stops) {}

  LANEFOLD_DEVICE void post(int64 tile) const {
    if (names_tile_before(tile + 1)) return;
    tagged_record<uint32>::of(static_cast<uint32>(tile), tiles_.tag).store(tiles_.records);
  }

  // Every thread must call it. Only one asks, since the whole GPU shares the word.
  [[nodiscard]] LANEFOLD_DEVICE bool lets_block_skip(int64 tile, int round) const {
    bool& stops = stops_[round & 1];
    if (thread_index() == 0) stops = names_tile_before(tile);
    sync_block();
    return stops;
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE bool names_tile_before(int64 tile) const {
    const auto notice = tagged_record<uint32>::load(tiles_.records);
    return notice.has(tiles_.tag) && from_raw<uint32>(notice.bits()) < tile;
  }

  const tiling& tiles_;
  bool* stops_;
};

// The first hit among this lane's packets of the warp tile.
template <int Length, class Items, class Test>
LANEFOLD_DEVICE int64 find_in_packets(const Items& items, const Test& test, const warp_tile& warp_items) {
  int hit = warp_items.count;
  const auto test_packet = [&](int offset, const auto& some) {
    if constexpr (Length < 8) {
      LANEFOLD_UNROLL
      for (int item = 0; item < Length; ++item) {
        if (in_kernel::test(test, some[item])) hit = smaller(hit, offset + item);
      }
    } else {
      // Narrow items wait for arithmetic rather than memory, and going backwards needs no comparisons.
      int first = warp_items.count;
      LANEFOLD_UNROLL
      for (int item = Length - 1; item >= 0; --item) {
        if (in_kernel::test(test, some[item])) first = item;
      }
      hit = smaller(hit, offset + first);
    }
  };
  for_each_packet<Length, rows_in_flight<Items>(Length)>(items, warp_items, test_packet);
  return hit < warp_items.count ? warp_items.first + hit : no_hit;
}

// This thread's first hit. `tiles.item_count` is the number of `items`.
template <class Items, class Test>
LANEFOLD_DEVICE int64 find_in_band(const Items& items, const Test& test, const tiling& tiles,
                                   const hit_notice& notice) {
  constexpr int length = access::packets<Items>().length;
  const auto head = static_cast<int>(smaller<int64>(items_before_packet<length>(items, 0), tiles.item_count));
  int64 hit = no_hit;
  if (length > 1 && block_index() == 0 && warp_index() == 0) {
    const int64 loose = loose_item_of_lane<length>(head, tiles.item_count);
    if (loose < tiles.item_count && in_kernel::test(test, access::load_item(items, loose))) hit = loose;
    if (hit < head) notice.post(0);
  }

  const int block = static_cast<int>(block_index());
  const find_bands bands = find_bands::of(tiles);
  const int64 first_tile = int64{block / bands.blocks} * bands.rounds * bands.blocks + block % bands.blocks;
  const int64 tile_items = int64{block_threads()} * tiles.items_per_thread;
  LANEFOLD_KEEP_ROLLED
  for (int round = 0; round < bands.rounds; ++round) {
    const int64 tile = first_tile + int64{round} * bands.blocks;
    if (tile * tile_items >= tiles.item_count) break;
    if (tile >= bands.blocks && notice.lets_block_skip(tile, round)) break;
    const warp_tile warp_items = tile_of_warp(tiles, head + (tile - block) * tile_items);
    const int64 hit_in_tile = find_in_packets<length>(items, test, warp_items);
    if (ballot(hit_in_tile != no_hit) != 0 && lane_index() == 0) notice.post(tile);
    hit = smaller(hit, hit_in_tile);
  }
  return hit;
}

template <bool TestsNeighbours, class... Parts>
LANEFOLD_DEVICE void run_kernel(const find_job<TestsNeighbours, Parts...>& job, const tiling& tiles) {
  auto& memory = *reinterpret_cast<find_memory*>(shared_memory());
  wait_for_earlier_kernels();

  tiling tested = tiles;
  tested.item_count = job.tested_count(tiles.item_count);
  const hit_notice notice(tiles, memory.stops);
  const int64 hit =
      tested.item_count > 0 ? find_in_band(job.tested_items(), job.test, tested, notice) : no_hit;

  // As in a reduce, only the last block needs its whole prefix.
  const auto lowest = [](int64 a, int64 b) { return smaller(a, b); };
  const int64 hit_of_block = scan_all_threads(hit, lowest, reinterpret_cast<uint8*>(memory.warp_hits)).total;
  tiling blocks = tiles;
  blocks.records += hit_notice::words;
  const look_back<int64> tree(blocks, staged_items<int64>(reinterpret_cast<uint8*>(memory.level_hits)));
  const int levels =
      is_last_tile(tiles) ? tree_levels(tiles.tile_count, tiles.fan_out_bits) : tree.ancestors_completed();
  const accumulating<int64, decltype(lowest)> combine{lowest};
  const partial<int64> earlier_blocks = tree.exchange(hit_of_block, levels, combine);
  if (is_last_tile(tiles) && thread_index() == 0) {
    job.template write_answer<in_kernel>(combine.append(earlier_blocks, hit_of_block).value,
                                         tiles.item_count);
  }
}

}  // namespace lanefold::detail
