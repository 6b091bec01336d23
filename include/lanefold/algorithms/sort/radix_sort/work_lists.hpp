// A radix sort's work that is still to do: the buckets of each level, and the tiles to be sorted on chip.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/scratch.hpp>
#include <lanefold/simt/memory.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

class work_lists {
 public:
  LANEFOLD_DEVICE work_lists(const radix_layout& layout, uint64* scratch)
      : layout_(layout), scratch_(reinterpret_cast<uint8*>(scratch)) {}

  [[nodiscard]] LANEFOLD_DEVICE const radix_layout& layout() const { return layout_; }
  [[nodiscard]] LANEFOLD_DEVICE radix_header& header() const { return *at<radix_header>(0); }
  [[nodiscard]] LANEFOLD_DEVICE shared_tally* tallies() const { return at<shared_tally>(radix_layout::tallies()); }
  [[nodiscard]] LANEFOLD_DEVICE tile_task* tasks() const { return at<tile_task>(layout_.tasks()); }

  [[nodiscard]] LANEFOLD_DEVICE radix_bucket* buckets(int level) const {
    return at<radix_bucket>(layout_.buckets(level % 2));
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32 bucket_count(int level) const {
    return static_cast<uint32>(header().level_sizes[level] >> 32);
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32 tile_count(int level) const {
    return static_cast<uint32>(header().level_sizes[level]);
  }

  // The bucket of each of the current level's tiles.
  [[nodiscard]] LANEFOLD_DEVICE uint32* owners() const { return at<uint32>(layout_.owners()); }

  // A word for each digit, of the whole tile that begins at an item. No two whole tiles get the same.
  [[nodiscard]] LANEFOLD_DEVICE uint64* records(int64 first_item) const {
    return at<uint64>(layout_.records()) + first_item / layout_.tile.items() * digit_values;
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 tiles_for(int64 count) const {
    return static_cast<uint32>(divide_up<int64>(count, layout_.tile.items()));
  }

  // Lists items that are to be sorted among themselves: as a task if they fit a tile, and else for a level.
  LANEFOLD_DEVICE void add(index_range items, sort_place place, int top, int level) const {
    const int64 count = items.end - items.first;
    if (count <= layout_.tile.items()) return add_task(items, place, {});
    const uint64 before = atomic_add(header().level_sizes + level, uint64{1} << 32 | tiles_for(count));
    buckets(level)[before >> 32] = {items.first, count, static_cast<uint32>(before), top, place, false, false, false};
  }

  LANEFOLD_DEVICE void add_task(index_range items, sort_place place, index_range segments) const {
    if (items.first >= items.end) return;
    const auto count = static_cast<int>(items.end - items.first);
    tasks()[atomic_add(&header().task_count, uint64{1})] = {items.first, count, place, false, segments};
  }

  // Lists sorted items that have yet to reach the output. Every lane of one warp must call it.
  LANEFOLD_DEVICE void add_copies(index_range items, sort_place place) const {
    const int64 tile_items = layout_.tile.items();
    const uint64 tiles = tiles_for(items.end - items.first);
    const uint64 before = detail::shuffle(lane_index() == 0 ? atomic_add(&header().task_count, tiles) : 0, 0);
    LANEFOLD_KEEP_ROLLED
    for (uint64 tile = lane_index(); tile < tiles; tile += warp_lanes) {
      const int64 first = items.first + static_cast<int64>(tile) * tile_items;
      tasks()[before + tile] = {first, static_cast<int>(smaller(items.end - first, tile_items)), place, true, {}};
    }
  }

 private:
  template <class T>
  [[nodiscard]] LANEFOLD_DEVICE T* at(int64 offset) const {
    return reinterpret_cast<T*>(scratch_ + offset);
  }

  radix_layout layout_;
  uint8* scratch_;
};

// Where a tile of a bucket lies.
struct bucket_tile {
  int64 first;
  int count;

  LANEFOLD_DEVICE bucket_tile(const radix_bucket& bucket, uint32 tile, int tile_items)
      : first(bucket.first + int64{tile - bucket.first_tile} * tile_items),
        count(static_cast<int>(smaller<int64>(bucket.first + bucket.count - first, tile_items))) {}
};

// The tables in shared memory. Each step has its own use for the first.
LANEFOLD_DEVICE uint8* digit_table() { return shared_memory(); }
LANEFOLD_DEVICE uint32* thread_words() { return reinterpret_cast<uint32*>(shared_memory() + 2048); }

// Room for one of four scans of the block, so that they need no barrier between them.
LANEFOLD_DEVICE uint8* scan_memory(int which) { return shared_memory() + 3072 + 128 * which; }

LANEFOLD_DEVICE uint8* staging_memory() { return shared_memory() + radix_tile::table_bytes; }

}  // namespace lanefold::detail
