// A merge sort. Blocks sort their tiles, and then sorted runs are merged in pairs until one is left. For each
// round, one launch splits the merges along their merge paths into a piece for each block, and the next does
// them.
//
// With segments, only the segment that crosses the middle of a pair has anything to merge. It is merged into
// the alternate buffer and copied back, so that short segments cost next to nothing after the first launch.
#pragma once

#include <lanefold/algorithms/fold/segmented/offset_checks.hpp>
#include <lanefold/algorithms/framework/scratch_items.hpp>
#include <lanefold/algorithms/sort/merge_sort/merge.hpp>
#include <lanefold/algorithms/sort/merge_sort/split.hpp>
#include <lanefold/algorithms/sort/merge_sort/tile.hpp>

namespace lanefold::detail {

template <class Keys, class Values, class Less, class Segments>
class merge_launches {
  using job_type = merge_sort_job<Keys, Values, Less, Segments>;
  static constexpr bool is_segmented = job_type::is_segmented;
  static constexpr merge_tile shape{Keys::item_bytes, Values::item_bytes, is_segmented};
  static constexpr int threads = shape.threads();
  static constexpr int items_per_thread = shape.items_per_thread();
  static constexpr int tile_items = shape.items();
  static constexpr int guards_at = shape.item_memory_bytes();

 public:
  LANEFOLD_DEVICE merge_launches(const job_type& job, const tiling& tiles)
      : job_(job),
        tiles_(tiles),
        free_scratch_(reinterpret_cast<uint8*>(tiles.records) + merge_bookkeeping_bytes(tile_count())),
        keys_(job.keys, tiles.item_count, free_scratch_),
        values_(job.values, tiles.item_count, free_scratch_) {}

  LANEFOLD_DEVICE void sort_tile() const {
    if (launch_thread_index() < rounds()) is_broken(thread_index()) = 0;
    const tile_sorter<Keys, Values, Less, Segments> sorter(job_, tiles_);
    sorter.sort(keys_, values_, rounds() == 0 ? sort_place::output : place_before(0));
  }

  LANEFOLD_DEVICE void split(int round) const {
    const int64 first_tile = launch_thread_index() / warp_lanes * pieces_per_warp;
    if (first_tile >= tile_count()) return;
    const int64 tile = first_tile + lane_index();
    keys_.read(place_before(round), [&](const auto& runs) {
      const merge_piece piece = find_piece(job_, runs, tile_at(smaller(tile, tile_count() - 1)),
                                           int64{tile_items} << round, tiles_.item_count, is_broken(round));
      if (tile < tile_count() && lane_index() < pieces_per_warp) pieces().set(tile, piece);
    });
  }

  LANEFOLD_DEVICE void merge_pieces(int round) const {
    for_each_piece([&](merge_piece piece) {
      if (!is_segmented && warp_index() == 0) prefetch_later_keys(round);
      // Where the round's pieces do not fit together, each is copied as it is.
      if (is_broken(round) != 0) piece = {piece.out_first, 0, piece.out_first, piece.count, piece.count};
      const sort_place to = is_segmented ? sort_place::alternate : place_before(round + 1);
      with_items_per_thread(piece, [&]<int ItemsPerThread>() {
        merge<threads, ItemsPerThread>(keys_, values_, place_before(round), to, piece, job_.less,
                                       shared_memory() + guards_at);
      });
    });
  }

  LANEFOLD_DEVICE void copy_back() const {
    for_each_piece([&](const merge_piece& piece) {
      with_items_per_thread(piece, [&]<int ItemsPerThread>() {
        copy<ItemsPerThread>(keys_, sort_place::alternate, sort_place::primary, piece);
        copy<ItemsPerThread>(values_, sort_place::alternate, sort_place::primary, piece);
      });
    });
  }

  // An output that cannot be read back is not the primary buffer, so the result is copied to it.
  LANEFOLD_DEVICE void copy_out() const {
    const index_range tile = tile_at(block_index());
    const merge_piece all{0, 0, tile.first, 0, static_cast<int>(tile.end - tile.first)};
    if constexpr (Keys::scratch_buffers == 2)
      copy<items_per_thread>(keys_, sort_place::primary, sort_place::output, all);
    if constexpr (Values::scratch_buffers == 2)
      copy<items_per_thread>(values_, sort_place::primary, sort_place::output, all);
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE int rounds() const { return tiles_.tree_levels; }
  [[nodiscard]] LANEFOLD_DEVICE int64 tile_count() const {
    return divide_up<int64>(tiles_.item_count, tile_items);
  }
  [[nodiscard]] LANEFOLD_DEVICE uint64& is_broken(int round) const { return tiles_.records[round]; }

  [[nodiscard]] LANEFOLD_DEVICE scratch_items<merge_piece> pieces() const {
    return scratch_items<merge_piece>(tiles_.records + most_merge_rounds);
  }

  [[nodiscard]] LANEFOLD_DEVICE index_range tile_at(int64 tile) const {
    return {tile * tile_items, smaller((tile + 1) * tile_items, tiles_.item_count)};
  }

  // Calls visit(piece) for this block's pieces that have items. Every thread must call it.
  template <class Visitor>
  LANEFOLD_DEVICE void for_each_piece(const Visitor& visit) const {
    if constexpr (is_segmented) {
      const int64 first = int64{block_index()} * tiles_.chunks;
      const bool is_mine = lane_index() < smaller<int64>(tiles_.chunks, tile_count() - first);
      const bool has_items = is_mine && pieces().get(first + lane_index()).count > 0;
      LANEFOLD_KEEP_ROLLED
      for (uint32 waiting = ballot(has_items); waiting != 0; waiting &= waiting - 1) {
        visit(pieces().get(first + first_lane_of(waiting)));
        sync_block();
      }
    } else {
      visit(pieces().get(block_index()));
    }
  }

  // Calls use<items per thread>(). Short segments leave many small pieces, which need only one.
  template <class Function>
  static LANEFOLD_DEVICE void with_items_per_thread(const merge_piece& piece, const Function& use) {
    if constexpr (is_segmented && items_per_thread > 1) {
      if (piece.count <= threads) return use.template operator()<1>();
    }
    use.template operator()<items_per_thread>();
  }

  // Gives the buffer that a round reads. Rounds ping-pong so that the last one writes the output.
  [[nodiscard]] LANEFOLD_DEVICE sort_place place_before(int round) const {
    if (is_segmented) return sort_place::primary;
    if (round == rounds()) return sort_place::output;
    return (rounds() - round) % 2 == 1 ? sort_place::alternate : sort_place::primary;
  }

  LANEFOLD_DEVICE void prefetch_later_keys(int round) const {
    const int64 tile = int64{block_index()} + tiles_.prefetch_tiles;
    if (tiles_.prefetch_tiles == 0 || tile >= tiles_.tile_count || is_broken(round) != 0) return;
    const merge_piece later = pieces().get(tile);
    keys_.prefetch(place_before(round), later.left_first, later.left_count);
    keys_.prefetch(place_before(round), later.right_first, later.count - later.left_count);
  }

  template <int ItemsPerThread, class Operands>
  static LANEFOLD_DEVICE void copy(const sort_items<Operands>& items, sort_place from, sort_place to,
                                   const merge_piece& piece) {
    move_items<ItemsPerThread>(items, from, to, piece, [&](int place) { return piece.out_first + place; });
  }

  const job_type& job_;
  const tiling& tiles_;
  uint8* free_scratch_;
  sort_items<Keys> keys_;
  sort_items<Values> values_;
};

template <class Keys, class Values, class Less, class Segments>
LANEFOLD_DEVICE void run_kernel(const merge_sort_job<Keys, Values, Less, Segments>& job,
                                const tiling& tiles) {
  constexpr bool is_segmented = merge_sort_job<Keys, Values, Less, Segments>::is_segmented;
  const merge_launches<Keys, Values, Less, Segments> launches(job, tiles);
  wait_for_earlier_kernels();
  if (tiles.step == 0) {
    if constexpr (is_segmented) check_offsets(borders_of<in_kernel>(job.segments, tiles.item_count), tiles);
    return launches.sort_tile();
  }

  const int round = (tiles.step - 1) / merge_phases(is_segmented);
  const int phase = (tiles.step - 1) % merge_phases(is_segmented);
  if constexpr (is_segmented) {
    if (round == tiles.tree_levels) return launches.copy_out();
    if (phase == copy_back_phase) return launches.copy_back();
  }
  if (round >= tiles.tree_levels) return;  // A future count may need fewer rounds than its bound.
  if (phase == split_phase) return launches.split(round);
  launches.merge_pieces(round);
}

// This runs if a future count turns out to be zero.
template <class Keys, class Values, class Less>
LANEFOLD_DEVICE void run_empty_kernel(const merge_sort_job<Keys, Values, Less, whole_input>&) {}

}  // namespace lanefold::detail
