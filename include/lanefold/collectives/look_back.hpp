// Decoupled look-back: a tile publishes its total, and gathers its prefix from those of earlier tiles. The
// totals form a tree, which look_back_tree.hpp describes.
//
// A tile only ever waits for earlier ones. The wait ends because a GPU starts blocks in index order.
#pragma once

#include <lanefold/collectives/fold.hpp>
#include <lanefold/collectives/look_back_tree.hpp>
#include <lanefold/collectives/tagged_record.hpp>

namespace lanefold::detail {

template <class T>
class look_back {
 public:
  LANEFOLD_DEVICE look_back(const tiling& tiles, const staged_items<T>& level_totals)
      : tiles_(tiles), level_totals_(level_totals) {}

  // How many ancestors this tile is the last of. It has to read as many levels to publish their totals.
  [[nodiscard]] LANEFOLD_DEVICE int ancestors_completed() const {
    return count_bits(tile_index(tiles_) & ~(tile_index(tiles_) + 1)) / tiles_.fan_out_bits;
  }

  // Publishes `total`, and gives the fold of the earlier tiles under this tile's ancestor `levels` up.
  // Every thread must call it. Unless it is ForAllWarps, only the first warp has `total` and gets the fold.
  template <bool ForAllWarps = true, class Combine>
  LANEFOLD_DEVICE partial<T> exchange(const T& total, int levels, const Combine& combine) const {
    if (thread_index() == 0) publish(0, total);
    if (levels == 0) return {};

    // Each level gets its own warp, so that the round trips to memory overlap.
    LANEFOLD_KEEP_ROLLED
    for (int level = warp_index(); level < levels; level += block_warps()) {
      const int siblings = earlier_siblings(level);
      if (siblings == 0) continue;
      const T sum = warp_scan(await_sibling(level, siblings), siblings, combine);
      if (lane_index() != siblings - 1) continue;
      level_totals_.set(level, sum);
      // Most tiles wait for level 1, so it is published without waiting for the levels above.
      if (level == 0 && completes_parent(0)) publish(1, combine(sum, total));
    }
    sync_block();
    if (!ForAllWarps && warp_index() > 0) return {};

    partial<T> prefix;
    LANEFOLD_KEEP_ROLLED
    for (int level = 0; level < levels; ++level) {
      if (earlier_siblings(level) == 0) continue;
      prefix = combine.join({level_totals_.get(level), true}, prefix);
      if (thread_index() == 0 && level > 0 && completes_parent(level)) {
        publish(level + 1, combine(prefix.value, total));
      }
    }
    return prefix;
  }

  // A tile that completes no ancestor may call this instead of `exchange`, and so avoid a barrier.
  LANEFOLD_DEVICE void publish_only(const T& total) const {
    if (thread_index() == 0) publish(0, total);
  }

  // Folds earlier tiles, nearest first, until the result `is_enough`. One tile often is. Every lane must call
  // it.
  template <class Combine, class Test>
  LANEFOLD_DEVICE partial<T> gather_until(const Test& is_enough, const Combine& combine) const {
    if (tile_index(tiles_) == 0) return {};
    const T neighbour = detail::shuffle(await_sibling(0, 1), 0);
    if (is_enough(neighbour)) return {neighbour, true};

    partial<T> prefix;
    LANEFOLD_KEEP_ROLLED
    for (int level = 0; level < tiles_.tree_levels && !(prefix.exists && is_enough(prefix.value)); ++level) {
      const int siblings = earlier_siblings(level);
      if (siblings == 0) continue;
      const T sum = warp_scan(await_sibling(level, siblings), siblings, combine);
      prefix = combine.join({detail::shuffle(sum, siblings - 1), true}, prefix);
    }
    return prefix;
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE uint32 node(int level) const {
    return tile_index(tiles_) >> (level * tiles_.fan_out_bits);
  }

  [[nodiscard]] LANEFOLD_DEVICE int earlier_siblings(int level) const {
    return static_cast<int>(node(level) & ((1U << tiles_.fan_out_bits) - 1));
  }

  // Whether this tile is the last one under its ancestor above `level`.
  [[nodiscard]] LANEFOLD_DEVICE bool completes_parent(int level) const {
    const uint64 tiles_under_parent = uint64{1} << ((level + 1) * tiles_.fan_out_bits);
    return ((tile_index(tiles_) + 1) & (tiles_under_parent - 1)) == 0;
  }

  [[nodiscard]] LANEFOLD_DEVICE uint64* record(int level, uint32 index) const {
    const uint64 position = records_below(level, tiles_.tile_count, tiles_.fan_out_bits) + index;
    return tiles_.records + position * record_words(sizeof(T));
  }

  LANEFOLD_DEVICE void publish(int level, const T& total) const {
    if (is_last_tile(tiles_)) return;  // Nobody would read it.
    tagged_record<T>::of(total, tiles_.tag).store(record(level, node(level)));
  }

  // Lane i gets the total of the i-th earlier sibling.
  [[nodiscard]] LANEFOLD_DEVICE T await_sibling(int level, int siblings) const {
    const uint64* first_sibling = record(level, node(level) - siblings);
    raw<sizeof(T)> bits{};
    bool is_missing = lane_index() < siblings;
    do {
      if (is_missing) {
        const auto found = tagged_record<T>::load(first_sibling + lane_index() * record_words(sizeof(T)));
        bits = found.bits();
        is_missing = !found.has(tiles_.tag);
      }
    } while (ballot(is_missing) != 0);
    return from_raw<T>(bits);
  }

  const tiling& tiles_;
  staged_items<T> level_totals_;
};

}  // namespace lanefold::detail
