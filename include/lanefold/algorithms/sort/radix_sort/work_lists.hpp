// A radix sort's work that is still to do: the buckets of each level, and the tiles to be sorted on chip.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/scratch.hpp>
#include <lanefold/simt/memory.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

class work_lists {
 public:
  LANEFOLD_DEVICE work_lists(radix_tile shape, const tiling& tiles) : shape_(shape), tiles_(tiles) {}

  [[nodiscard]] LANEFOLD_DEVICE radix_tile shape() const { return shape_; }
  [[nodiscard]] LANEFOLD_DEVICE int shared_tile_items() const {
    return shape_.shared_tile_items(tiles_.item_count);
  }

  [[nodiscard]] LANEFOLD_DEVICE radix_layout layout() const { return radix_layout::of(tiles_); }
  [[nodiscard]] LANEFOLD_DEVICE radix_header& header() const { return *at<radix_header>(0); }
  [[nodiscard]] LANEFOLD_DEVICE shared_tally* tallies() const { return at<shared_tally>(layout().tallies()); }
  [[nodiscard]] LANEFOLD_DEVICE tile_task* tasks() const { return at<tile_task>(layout().tasks()); }

  [[nodiscard]] LANEFOLD_DEVICE radix_bucket* buckets(int level) const {
    return at<radix_bucket>(layout().buckets(level % 2));
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32 bucket_count(int level) const {
    return static_cast<uint32>(header().level_sizes[level] >> 32);
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32 tile_count(int level) const {
    return static_cast<uint32>(header().level_sizes[level]);
  }

  // The bucket of each of the current level's tiles.
  [[nodiscard]] LANEFOLD_DEVICE uint32* owners() const { return at<uint32>(layout().owners()); }

  [[nodiscard]] LANEFOLD_DEVICE uint64* records(const radix_bucket& bucket) const {
    return at<uint64>(layout().records()) + int64{bucket.first_record} * digit_values;
  }

  // Lists items that are to be sorted among themselves: as a task if they fit a tile, and else for a level.
  LANEFOLD_DEVICE void add(index_range items, sort_place place, key_bounds bounds, int level) const {
    const int64 count = items.end - items.first;
    if (count <= shape_.items()) return add_task(items, place, {});
    const uint32 tiles = tiles_for(count);
    const uint64 before = atomic_add(header().level_sizes + level, uint64{1} << 32 | tiles);
    buckets(level)[before >> 32] = {.first = items.first,
                                    .count = count,
                                    .low = bounds.low,
                                    .high = bounds.high,
                                    .word = static_cast<uint8>(bounds.word),
                                    .place = place,
                                    .target = place,
                                    .needs_order = true,
                                    .first_tile = static_cast<uint32>(before),
                                    .tile_count = tiles,
                                    .first_record = static_cast<uint32>(items.first / shape_.items())};
  }

  LANEFOLD_DEVICE void add_task(index_range items, sort_place place, index_range segments) const {
    if (items.first >= items.end) return;
    const auto count = static_cast<int>(items.end - items.first);
    tasks()[atomic_add(&header().task_count, uint64{1})] = {items.first, count, place, false, 0, segments};
  }

  // Lists sorted items that have yet to reach the output. Every lane of one warp must call it.
  LANEFOLD_DEVICE void add_copies(index_range items, sort_place place) const {
    const int64 tile_items = shape_.items();
    const uint64 tiles = tiles_for(items.end - items.first);
    const uint64 before = detail::shuffle(lane_index() == 0 ? atomic_add(&header().task_count, tiles) : 0, 0);
    LANEFOLD_KEEP_ROLLED
    for (uint64 tile = lane_index(); tile < tiles; tile += warp_lanes) {
      const int64 first = items.first + static_cast<int64>(tile) * tile_items;
      tasks()[before + tile] = {
          first, static_cast<int>(smaller(items.end - first, tile_items)), place, true, 0, {}};
    }
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE uint32 tiles_for(int64 count) const {
    return static_cast<uint32>(divide_up<int64>(count, shape_.items()));
  }

  template <class T>
  [[nodiscard]] LANEFOLD_DEVICE T* at(int64 offset) const {
    return reinterpret_cast<T*>(reinterpret_cast<uint8*>(tiles_.records) + offset);
  }

  radix_tile shape_;
  const tiling& tiles_;
};

// Where a tile of a bucket lies.
struct bucket_tile {
  int64 first;
  int count;

  LANEFOLD_DEVICE bucket_tile(const radix_bucket& bucket, uint32 tile, int tile_items)
      : first(bucket.first + int64{tile - bucket.first_tile} * tile_items),
        count(static_cast<int>(smaller<int64>(bucket.first + bucket.count - first, tile_items))) {}
};

// Calls visit<rows>(first) until this thread has had its slots of a tile: `first`, and those a multiple of
// the block's threads after it. Several rows at once hide the wait for shared memory.
template <int Rows, class Visitor>
LANEFOLD_DEVICE void for_each_batch(int count, const Visitor& visit) {
  int first = thread_index();
  LANEFOLD_KEEP_ROLLED
  for (; first + (Rows - 1) * digit_values < count; first += Rows * digit_values)
    visit.template operator()<Rows>(first);
  LANEFOLD_KEEP_ROLLED
  for (; first < count; first += digit_values) visit.template operator()<1>(first);
}

// The tables in shared memory. Each step has its own uses for them.
LANEFOLD_DEVICE uint8* digit_table() { return shared_memory(); }
LANEFOLD_DEVICE uint32* thread_words() { return reinterpret_cast<uint32*>(shared_memory() + 2048); }

// Room for one of four scans of the block, so that they need no barrier between them.
LANEFOLD_DEVICE uint8* scan_memory(int which) { return shared_memory() + 3072 + 128 * which; }

// Words that one thread passes to the others.
LANEFOLD_DEVICE uint32* broadcast_words() { return reinterpret_cast<uint32*>(scan_memory(4)); }

LANEFOLD_DEVICE uint8* staging_memory() { return shared_memory() + radix_tile::table_bytes; }

}  // namespace lanefold::detail
