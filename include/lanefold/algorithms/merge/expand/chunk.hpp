// A tile of counts, and for a chunk of its units the item that each belongs to. A bitmap marks where items
// begin, so a unit finds its item by counting bits, with no search and no barrier.
#pragma once

#include <lanefold/algorithms/merge/expand/job.hpp>
#include <lanefold/collectives/block_words.hpp>
#include <lanefold/operators/function_objects.hpp>

namespace lanefold::detail {

// An item that has units in the chunk, and where the first of those is.
struct listed_item {
  uint16 index;
  uint16 first_unit;
};

// The item with which the chunk begins: its place in the list, and how many of its units came earlier.
struct chunk_head {
  int64 rank;
  int64 skipped;
};

struct unit_place {
  int64 item;
  int64 unit;  // It counts from the item's first.
};

// Every thread must call the constructor and `map_chunk`.
template <class Job>
class expanded_tile {
  using count_type = value_of<decltype(Job::counts)>;

 public:
  // Stages the counts of the launch's tile, and sums them.
  LANEFOLD_DEVICE expanded_tile(const Job& job, const tiling& tiles)
      : shape_{sizeof(count_type), Job::unit_bytes, block_threads(), tiles.items_per_thread},
        first_item_(int64{tile_index(tiles)} * shape_.items()) {
    const warp_tile warp_items = tile_of_warp(tiles);
    const int warp_first = warp_index() * warp_lanes * tiles.items_per_thread;
    stage_tile(job.counts, warp_items,
               staged_items<count_type>(counts().address(warp_first * shape_.count_bytes)));
    mine_ = items_of_thread(tiles.items_per_thread, warp_items.count);
    mine_.first += warp_first;
    LANEFOLD_KEEP_ROLLED
    for (int word = thread_index(); word <= shape_.words(); word += block_threads()) marks()[word] = 0;

    unit_sums sums{};
    for (int index = mine_.first; index < mine_.first + mine_.count; ++index) {
      check_not_negative_count(counts().get(index), first_item_ + index);
      const int64 units = Job::units_of(count_at(index));
      sums = {add_units(sums.units, units), sums.parts + (units > 0 ? 1 : 0)};
    }
    const block_prefix<unit_sums> in_tile =
        scan_all_threads(sums, plus{}, shared_memory() + shape_.warp_sums_at());
    before_ = in_tile.before.value;
    my_units_ = sums.units;
    units_ = in_tile.total.units;
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 units() const { return units_; }
  [[nodiscard]] LANEFOLD_DEVICE int chunk_units() const { return shape_.chunk_units(); }
  [[nodiscard]] LANEFOLD_DEVICE uint8* level_sums() const { return shared_memory() + shape_.level_sums_at(); }

  // Prepares the look-ups below for the chunk that follows `skipped` of the tile's units. Gives its length.
  LANEFOLD_DEVICE int map_chunk(int64 skipped) const {
    const auto length = static_cast<int>(smaller<int64>(units_ - skipped, chunk_units()));
    list_items(before_.units - skipped, length);
    sync_block();
    rank_words();
    sync_block();
    return length;
  }

  // Gives the items of Length consecutive units of the chunk.
  template <int Length>
  [[nodiscard]] LANEFOLD_DEVICE packet<int64, Length> items_from(int unit) const {
    const int rank = rank_of(unit);
    const uint32 later = funnel_shift(marks()[unit >> 5], marks()[(unit >> 5) + 1], unit & 31) >> 1;
    return make_packet<int64, Length>([&](int next) {
      return first_item_ + list().get(rank + count_bits(later & ((1U << next) - 1))).index;
    });
  }

  [[nodiscard]] LANEFOLD_DEVICE unit_place place_of(int unit) const {
    const listed_item listed = list().get(rank_of(unit));
    const int64 skipped = listed.first_unit == 0 ? head().get(0).skipped : 0;
    return {first_item_ + listed.index, skipped + unit - listed.first_unit};
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 count_of(int64 item) const {
    return count_at(static_cast<int>(item - first_item_));
  }

 private:
  template <class T>
  [[nodiscard]] static LANEFOLD_DEVICE staged_items<T> at(int offset) {
    return staged_items<T>(shared_memory() + offset);
  }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<count_type> counts() const { return at<count_type>(0); }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<listed_item> list() const {
    return at<listed_item>(shape_.list_at());
  }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<uint16> ranks() const { return at<uint16>(shape_.ranks_at()); }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<chunk_head> head() const {
    return at<chunk_head>(shape_.head_at());
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32* marks() const {
    return reinterpret_cast<uint32*>(shared_memory() + shape_.marks_at());
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 count_at(int index) const { return usable_count(counts().get(index)); }

  // The place of the unit's item in the list.
  [[nodiscard]] LANEFOLD_DEVICE int rank_of(int unit) const {
    return ranks().get(unit >> 5) + count_bits(marks()[unit >> 5] << (31 - (unit & 31)));
  }

  // Lists and marks those of this thread's items that have units in the chunk. They begin at its unit
  // `start`.
  LANEFOLD_DEVICE void list_items(int64 start, int length) const {
    if (start + my_units_ <= 0) return;
    auto rank = static_cast<int>(before_.parts);
    for (int index = mine_.first; index < mine_.first + mine_.count && start < length; ++index) {
      const int64 units = Job::units_of(count_at(index));
      if (units == 0) continue;
      const auto first_unit = static_cast<int>(larger<int64>(start, 0));
      list().set(rank, {static_cast<uint16>(index), static_cast<uint16>(first_unit)});
      if (first_unit > 0) {
        atomic_or(marks() + (first_unit >> 5), 1U << (first_unit & 31));
      } else if (start + units > 0) {
        head().set(0, {rank, -start});
      }
      start += units;
      ++rank;
    }
  }

  // Gives each word of the bitmap the rank of the item that is under way before it.
  LANEFOLD_DEVICE void rank_words() const {
    const int first = thread_index() * shape_.words_per_thread();
    uint32 mine = 0;
    for (int word = 0; word < shape_.words_per_thread(); ++word) mine += count_bits(marks()[first + word]);
    int64 rank = head().get(0).rank + sum_of_earlier_threads(mine, shared_memory() + shape_.warp_words_at());
    for (int word = 0; word < shape_.words_per_thread(); ++word) {
      ranks().set(first + word, static_cast<uint16>(rank));
      rank += count_bits(marks()[first + word]);
    }
  }

  expansion_tile shape_;
  int64 first_item_;
  thread_items mine_{};
  unit_sums before_{};  // Of the threads before this one.
  int64 my_units_ = 0;
  int64 units_ = 0;
};

}  // namespace lanefold::detail
