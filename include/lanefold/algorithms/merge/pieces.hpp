// On a GPU, one launch cuts two inputs into pieces of equal length, and in the next each block takes one.
#pragma once

#include <lanefold/algorithms/merge/path.hpp>
#include <lanefold/algorithms/merge/tagged_items.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

template <class Job>
class path_pieces {
  static constexpr int distance = Job::shape().cut_distance();
  static constexpr int tile_items = Job::shape().items();
  static constexpr bool keeps_pairs = Job::shape().keeps_pairs;

 public:
  LANEFOLD_DEVICE path_pieces(const Job& job, const tiling& tiles) : job_(job), tiles_(tiles), cuts_(tiles) {}

  // Every thread of the first launch must call it.
  LANEFOLD_DEVICE void cut() const {
    const int64 piece_count = divide_up<int64>(tiles_.item_count, distance);
    const int64 first_piece = launch_thread_index() / warp_lanes * cuts_per_warp;
    if (first_piece >= piece_count) return;
    const int64 border = smaller(first_piece + lane_index(), piece_count);
    const input_cut first =
        find_cut<in_kernel, keeps_pairs>(job_.keys, job_.counts, job_.less, taken_by(border), distance);
    const input_cut end = detail::shuffle(first, smaller(lane_index() + 1, warp_lanes - 1));
    cuts_.set(border, first);
    if (end.left < first.left || end.right < first.right) cuts_.set(piece_count + 1, {});
  }

  // Where any cuts cross, the inputs are not sorted. Those of a merge are then cut as if one followed the
  // other, so that every item is still in one piece. A set operation may lose items.
  [[nodiscard]] LANEFOLD_DEVICE path_piece piece(int64 index) const {
    if (tiles_.tile_count == 1) return piece_between({0, 0}, job_.counts, tile_items);
    const bool cuts_cross = !keeps_pairs && cuts_.is_set(int64{tiles_.tile_count} + 1);
    const input_cut first = cuts_.get(index);
    const input_cut end = cuts_.get(index + 1);
    if (cuts_cross) return piece_between(plain_cut(index), plain_cut(index + 1), tile_items);
    return piece_between(first, end, tile_items);
  }

  // Asks the L2 cache for a later block's keys. Every lane must call it.
  LANEFOLD_DEVICE void prefetch_later() const {
    const int64 index = int64{block_index()} + tiles_.prefetch_tiles;
    if (tiles_.prefetch_tiles == 0 || index >= tiles_.tile_count) return;
    const path_piece later = piece(index);
    prefetch(job_.keys.left, later.first.left, later.left_count);
    prefetch(job_.keys.right, later.first.right, later.count - later.left_count);
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE int64 taken_by(int64 border) const {
    return smaller(border * distance, tiles_.item_count);
  }

  [[nodiscard]] LANEFOLD_DEVICE input_cut plain_cut(int64 border) const {
    const int64 left = smaller(taken_by(border), job_.counts.left);
    return {left, taken_by(border) - left};
  }

  const Job& job_;
  const tiling& tiles_;
  tagged_items<input_cut> cuts_;
};

}  // namespace lanefold::detail
