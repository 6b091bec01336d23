// Reads a tile's items beside the numbers of their groups, and splits it by bucket.
#pragma once

#include <lanefold/algorithms/fold/segmented_job.hpp>
#include <lanefold/algorithms/group/sums/job.hpp>
#include <lanefold/collectives/block_words.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

// The arrays in the scratch.
template <class T>
struct sum_scratch {
  sum_layout layout;
  uint8* memory;

  [[nodiscard]] LANEFOLD_DEVICE uint32* share_count() const { return at<uint32>(0); }
  [[nodiscard]] LANEFOLD_DEVICE bucket_share* shares() const { return at<bucket_share>(layout.shares()); }
  [[nodiscard]] LANEFOLD_DEVICE share_list* share_lists() const {
    return at<share_list>(layout.share_lists());
  }
  [[nodiscard]] LANEFOLD_DEVICE wide_sum<T>* sums_of(uint32 share) const {
    return at<wide_sum<T>>(layout.sums()) + int64{share} * layout.share_groups();
  }

  // A split tile has its items in a run for each bucket, each beside its group's number within the bucket.
  [[nodiscard]] LANEFOLD_DEVICE addend<T>* addends() const { return at<addend<T>>(layout.addends()); }
  [[nodiscard]] LANEFOLD_DEVICE uint16* members() const { return at<uint16>(layout.members()); }
  [[nodiscard]] LANEFOLD_DEVICE uint16* run_border(uint32 tile, uint32 bucket) const {
    constexpr uint32 band_tiles = sum_layout::band_tiles;
    const int64 in_bands = int64{tile / band_tiles} * (layout.buckets_of_round(0) + 1) + bucket;
    return at<uint16>(layout.run_borders()) + in_bands * band_tiles + tile % band_tiles;
  }

  [[nodiscard]] LANEFOLD_DEVICE index_range items_of(uint32 tile) const {
    const int64 first = int64{tile} * layout.tile_items();
    return {first, smaller(first + layout.tile_items(), layout.count)};
  }

  template <class Item>
  [[nodiscard]] LANEFOLD_DEVICE Item* at(int64 offset) const {
    return reinterpret_cast<Item*>(memory + offset);
  }
};

// Calls visit(number, item) for this thread's items of a tile. Which those are depends on positions alone,
// not on the types: a split counts with one reading and places with another, each lane in its own counters.
template <class Numbers, class In, class Visitor>
LANEFOLD_DEVICE void for_each_member(const Numbers& numbers, const In& in, index_range items,
                                     const Visitor& visit) {
  constexpr int length = 4;
  constexpr int item_bytes = access::packets<Numbers>().leaf_bytes + access::packets<In>().leaf_bytes;
  constexpr int rows = item_bytes <= 8 ? 4 : item_bytes <= 16 ? 2 : 1;
  constexpr int row_items = max_block_threads * length;
  LANEFOLD_KEEP_ROLLED
  for (; items.first + rows * row_items <= items.end; items.first += rows * row_items) {
    packet_rows<length, rows> mine{items.first + thread_index() * length, {}, false};
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) mine.offsets[row] = row * row_items;
    const auto groups = access::load(numbers, mine);
    const auto values = access::load(in, mine);
    LANEFOLD_UNROLL
    for (int at = 0; at < rows * length; ++at)
      visit(groups[at / length][at % length], values[at / length][at % length]);
  }
  LANEFOLD_KEEP_ROLLED
  for (int64 first = items.first + thread_index() * length; first < items.end; first += row_items) {
    LANEFOLD_KEEP_ROLLED
    for (int64 index = first; index < smaller(first + length, items.end); ++index)
      visit(access::load_item(numbers, index), access::load_item(in, index));
  }
}

// Every thread must call it.
template <class In>
LANEFOLD_DEVICE void prefetch_by_block(const In& in, index_range items) {
  if (warp_uniform(warp_index()) == 0 && items.first < items.end)
    prefetch(in, items.first, static_cast<int>(items.end - items.first));
}

// Counts the items of each bucket, and then hands out their places in any order. Few buckets have a counter
// for each lane. A word holds one counter of the first half and one of the second, so one scan serves both.
class bucket_counters {
  static constexpr int words = round_buckets / 2;
  static constexpr int thread_words = words / max_block_threads;
  using thread_part = packet<uint32, thread_words>;

 public:
  // Every thread must call it.
  LANEFOLD_DEVICE explicit bucket_counters(int buckets) {
    while (copies_ > 1 && buckets * copies_ > words) copies_ /= 2;
    store_mine(zeroed_packet<uint32, thread_words>());
    sync_block();
  }

  // Gives the counter as it was.
  LANEFOLD_DEVICE uint32 step(uint32 bucket) const {
    const uint32 counter = bucket * copies_ + (lane_index() & (copies_ - 1));
    return half_of(atomic_add(memory() + counter % words, 1U << counter / words * 16), counter);
  }

  // Turns the counts into first places, and gives their total. Every thread must call it.
  [[nodiscard]] LANEFOLD_DEVICE int place_all() const {
    sync_block();
    const auto counts =
        from_raw<thread_part>(load_raw<sizeof(thread_part), widest_access, load_hint::normal>(mine()));
    uint32 sum = 0;
    LANEFOLD_UNROLL
    for (int word = 0; word < thread_words; ++word) sum += counts[word];
    uint32 next = sum_of_earlier_threads(sum, shared_memory());
    const auto* const warp_sums = reinterpret_cast<const uint32*>(shared_memory());
    const uint32 totals = sum_of_lanes(lane_index() < max_block_warps ? warp_sums[lane_index()] : 0);
    next += totals << 16;
    const auto places = make_packet<uint32, thread_words>([&](int word) {
      next += counts[word];
      return next - counts[word];
    });
    store_mine(places);
    sync_block();
    return static_cast<int>((totals & 0xffff) + (totals >> 16));
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 first_place(int bucket) const {
    const auto counter = static_cast<uint32>(bucket * copies_);
    return half_of(memory()[counter % words], counter);
  }

 private:
  static LANEFOLD_DEVICE uint32* memory() {
    return reinterpret_cast<uint32*>(shared_memory() + sum_layout::fold_bytes);
  }
  static LANEFOLD_DEVICE uint8* mine() {
    return reinterpret_cast<uint8*>(memory() + thread_index() * thread_words);
  }
  static LANEFOLD_DEVICE void store_mine(const thread_part& part) {
    const auto halves = detail::bit_cast<packet<raw<widest_access>, 2>>(part);
    store_aligned(mine(), halves[0]);
    store_aligned(mine() + widest_access, halves[1]);
  }
  static LANEFOLD_DEVICE uint32 half_of(uint32 word, uint32 counter) {
    return word >> counter / words * 16 & 0xffff;
  }

  int copies_ = warp_lanes;
};

LANEFOLD_DEVICE void copy_by_block(void* to, const void* from, int bytes) {
  for (int at = thread_index() * widest_access; at < bytes; at += max_block_threads * widest_access) {
    store_global(static_cast<uint8*>(to) + at,
                 load_aligned<widest_access, load_hint::normal>(static_cast<const uint8*>(from) + at));
  }
}

// Writes a tile's items of one round to the tile's own place in scratch, so no tile waits for another. Gives
// whether this thread met an item in no group. Every thread must call it.
template <class T, class Numbers, class In>
LANEFOLD_DEVICE bool split_tile(const Numbers& numbers, const In& in, const sum_scratch<T>& scratch,
                                int round, uint32 tile) {
  constexpr uint32 tile_items = sum_layout::tile_bytes / sizeof(addend<T>);
  const index_range items = scratch.items_of(tile);
  const auto first_group = static_cast<uint32>(round * round_groups);
  const auto groups = static_cast<uint32>(scratch.layout.groups_of_round(round));
  const int buckets = scratch.layout.buckets_of_round(round);
  prefetch_by_block(numbers, items);
  prefetch_by_block(in, items);

  const bucket_counters counters(buckets);
  uint32 highest = 0;
  for_each_member(numbers, numbers, items, [&](uint32 number, uint32) {
    highest = larger(highest, number);
    if (number - first_group < groups) counters.step((number - first_group) >> bucket_bits);
  });
  const int kept = counters.place_all();
  for (int bucket = thread_index(); bucket <= buckets; bucket += max_block_threads)
    *scratch.run_border(tile, bucket) =
        static_cast<uint16>(bucket < buckets ? counters.first_place(bucket) : kept);
  sync_block();

  auto* const addends =
      reinterpret_cast<addend<T>*>(shared_memory() + sum_layout::fold_bytes + sum_layout::counter_bytes);
  auto* const members = reinterpret_cast<uint16*>(addends + tile_items);
  for_each_member(numbers, in, items, [&](uint32 number, const value_of<In>& item) {
    if (number - first_group >= groups) return;
    // Even numbers that differ from one reading to the next must not lead out of the tile.
    const uint32 place = counters.step((number - first_group) >> bucket_bits) % tile_items;
    addends[place] = addend_of<T>(item);
    members[place] = static_cast<uint16>(number);
  });
  sync_block();
  copy_by_block(scratch.addends() + items.first, addends, round_up(kept, 4) * int{sizeof(addend<T>)});
  copy_by_block(scratch.members() + items.first, members, kept * int{sizeof(uint16)});
  return highest >= scratch.layout.size;
}

}  // namespace lanefold::detail
