// On a GPU, one launch cuts two inputs into pieces of equal length, and in the next each block stages one.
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
        find_cut<in_kernel, keeps_pairs>(job_.keys, job_.counts, job_.less, taken_by(border));
    const input_cut end = detail::shuffle(first, smaller(lane_index() + 1, warp_lanes - 1));
    cuts_.set(border, first);
    if (end.left < first.left || end.right < first.right) cuts_.set(piece_count + 1, {});
  }

  // Where any cuts cross, the inputs are not sorted. They are then cut as if one followed the other, so that
  // every item is still in one piece.
  [[nodiscard]] LANEFOLD_DEVICE path_piece piece(int64 index) const {
    if (tiles_.tile_count == 1) return piece_between({0, 0}, job_.counts, tile_items);
    const bool cuts_cross = cuts_.is_set(int64{tiles_.tile_count} + 1);
    const input_cut first = cuts_.get(index);
    const input_cut end = cuts_.get(index + 1);
    if (cuts_cross) return piece_between(plain_cut(index), plain_cut(index + 1), tile_items);
    return piece_between(first, end, tile_items);
  }

  // Asks the L2 cache for a later block's piece of each input. Every lane must call it.
  template <class... Inputs>
  LANEFOLD_DEVICE void prefetch_later(const Inputs&... inputs) const {
    const int64 index = int64{block_index()} + tiles_.prefetch_tiles;
    if (tiles_.prefetch_tiles == 0 || index >= tiles_.tile_count) return;
    const path_piece later = piece(index);
    (prefetch(inputs.left, later.first.left, later.left_count), ...);
    (prefetch(inputs.right, later.first.right, later.count - later.left_count), ...);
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

template <class Left, class Right>
LANEFOLD_DEVICE value_of<Left> load_from_piece(const two_inputs<Left, Right>& in, const path_piece& piece,
                                               int offset) {
  const bool is_left = offset < piece.left_count;
  const int index = is_left ? offset : offset - piece.left_count;
  if constexpr (is_pointer<Left> && is_same<Left, Right>) {
    // Choosing the address leaves no branch between a thread's loads.
    const Left left = in.left + piece.first.left;
    const Left right = in.right + piece.first.right;
    return access::load_item(is_left ? left : right, index);
  } else {
    if (is_left) return access::load_item(in.left, piece.first.left + index);
    return access::load_item(in.right, piece.first.right + index);
  }
}

// Stages a piece's keys at the start of shared memory. Every thread must call it.
template <class Job>
LANEFOLD_DEVICE staged_items<typename Job::key> stage_piece(const Job& job, const path_piece& piece) {
  constexpr int rows = Job::shape().items_per_thread();
  const staged_items<typename Job::key> staged(shared_memory());
  const auto offset_of = [](int row) { return row * Job::shape().threads() + thread_index(); };
  const auto loaded = make_packet<typename Job::key, rows>(
      [&](int row) { return load_from_piece(job.keys, piece, smaller(offset_of(row), piece.count - 1)); });
  LANEFOLD_UNROLL
  for (int row = 0; row < rows; ++row) staged.set(offset_of(row), loaded[row]);
  sync_block();
  return staged;
}

// The part of the staged keys' memory in which this warp puts its results.
template <class Job>
LANEFOLD_DEVICE staged_items<typename Job::key> results_of_warp() {
  constexpr int warp_bytes = warp_lanes * Job::shape().items_per_thread() * Job::shape().key_bytes;
  return staged_items<typename Job::key>(shared_memory() + warp_index() * warp_bytes);
}

}  // namespace lanefold::detail
