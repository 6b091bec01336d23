// A merge sort. Blocks sort their tiles, and then sorted runs are merged in pairs until one is left. For each
// round, one launch splits the merges into a piece for each block, and the next does them.
//
// With segments, only the one that crosses the middle of a pair has anything to merge. It is merged into the
// spare copy and copied back, so that short segments cost next to nothing after the first launch.
#pragma once

#include <lanefold/algorithms/merge_sort/tile.hpp>
#include <lanefold/algorithms/scratch_items.hpp>

namespace lanefold::detail {

// Of the pair of runs that meet at `middle`, the items that are out of order.
template <class Segments>
LANEFOLD_DEVICE index_range items_to_merge(const Segments& segments, index_range pair, int64 middle,
                                           int64 item_count) {
  if constexpr (is_same<Segments, whole_input>) {
    return pair;
  } else {
    const auto borders = borders_of<in_kernel>(segments, item_count);
    if (middle <= borders.items.first || middle >= borders.items.end) return {middle, middle};
    const int64 segment = borders.segment_of(middle, {0, borders.segment_count});
    const int64 first = clamped(borders.begin_of(segment), pair.first, middle);
    return {first, first == middle ? middle : clamped(borders.begin_of(segment + 1), middle, pair.end)};
  }
}

// The piece whose results lie in `tile`.
template <class Job, class Keys>
LANEFOLD_DEVICE merge_piece find_piece(const Job& job, const Keys& keys, index_range tile, int64 run_items,
                                       int64 item_count) {
  using Key = typename decltype(job.keys)::item;
  const int64 pair_first = tile.first / (2 * run_items) * (2 * run_items);
  const int64 middle = smaller(pair_first + run_items, item_count);
  const index_range merged =
      items_to_merge(job.segments, {pair_first, smaller(middle + run_items, item_count)}, middle, item_count);
  const int64 first = clamped(tile.first, merged.first, merged.end);
  const auto count = static_cast<int>(clamped(tile.end, merged.first, merged.end) - first);
  if (count == 0) return {};

  const auto key_at = [&](int64 index) { return detail::convert<Key>(access::load_item(keys, index)); };
  const auto left_items_before = [&](int64 place) {
    return split_merge(
        place - merged.first, middle - merged.first, merged.end - middle, [&](int64 left, int64 right) {
          return goes_before<in_kernel>(job.less, key_at(middle + right), key_at(merged.first + left));
        });
  };
  const int64 left = left_items_before(first);
  // Under an order that contradicts itself the two splits may cross.
  const auto left_count = static_cast<int>(clamped<int64>(left_items_before(first + count) - left, 0, count));
  return {merged.first + left, middle + (first - merged.first - left), first, left_count, count};
}

template <int Rows, class Operands, class Source>
LANEFOLD_DEVICE void move_items(const sort_items<Operands>& items, sort_place from, sort_place to,
                                const merge_piece& piece, const Source& source_of) {
  if constexpr (has_values<Operands>) {
    const auto offset_of = [](int row) { return row * block_threads() + thread_index(); };
    const auto moved = items.template gather<Rows>(
        from, [&](int row) { return source_of(smaller(offset_of(row), piece.count - 1)); });
    items.template scatter<Rows>(
        to, [&](int row) { return offset_of(row) < piece.count ? piece.out_first + offset_of(row) : -1; },
        [&](int row) { return moved[row]; });
  }
}

// Notes, for each of this thread's Run places in the merged piece, where in `keys` its key is.
template <int Run, class Key, class Less>
LANEFOLD_DEVICE void merge_run(const parked_items<Key>& keys, const merge_piece& piece, const Less& less,
                               const parked_items<uint16>& order) {
  const int first = smaller(thread_index() * Run, piece.count);
  int left =
      split_merge(first, piece.left_count, piece.count - piece.left_count, [&](int in_left, int in_right) {
        return goes_before<in_kernel>(less, keys.get(piece.left_count + in_right), keys.get(in_left));
      });
  int right = piece.left_count + first - left;
  const auto key_at = [&](int offset) { return keys.get(smaller(offset, piece.count - 1)); };
  Key left_key = key_at(left);
  Key right_key = key_at(right);
  for (int place = first; place < smaller(first + Run, piece.count); ++place) {
    const bool takes_right = right < piece.count &&
                             (left == piece.left_count || goes_before<in_kernel>(less, right_key, left_key));
    const int taken = takes_right ? right++ : left++;
    order.set(place, static_cast<uint16>(taken));
    const Key next = key_at(taken + 1);
    left_key = takes_right ? left_key : next;
    right_key = takes_right ? next : right_key;
  }
}

template <int Run, class Keys, class Values, class Less>
LANEFOLD_DEVICE void merge(const sort_items<Keys>& keys, const sort_items<Values>& values, sort_place from,
                           sort_place to, const merge_piece& piece, const Less& less) {
  const parked_items<typename Keys::item> parked(shared_memory());
  const parked_items<uint16> order(shared_memory() + block_threads() * Run * Keys::item_bytes);
  const auto offset_of = [](int row) { return row * block_threads() + thread_index(); };
  const auto source_of = [&](int offset) {
    return offset < piece.left_count ? piece.left_first + offset
                                     : piece.right_first + (offset - piece.left_count);
  };

  const auto loaded = keys.template gather<Run>(
      from, [&](int row) { return source_of(smaller(offset_of(row), piece.count - 1)); });
  LANEFOLD_UNROLL
  for (int row = 0; row < Run; ++row) parked.set(offset_of(row), loaded[row]);
  sync_block();
  merge_run<Run>(parked, piece, less, order);
  sync_block();

  keys.template scatter<Run>(
      to, [&](int row) { return offset_of(row) < piece.count ? piece.out_first + offset_of(row) : -1; },
      [&](int row) { return parked.get(order.get(offset_of(row))); });
  move_items<Run>(values, from, to, piece, [&](int place) { return source_of(order.get(place)); });
}

// Where the runs are after some rounds, so that the last one leaves them in the output.
LANEFOLD_DEVICE sort_place place_of_runs(int rounds_left, bool is_segmented) {
  if (is_segmented) return sort_place::home;
  if (rounds_left == 0) return sort_place::output;
  return rounds_left % 2 == 1 ? sort_place::spare : sort_place::home;
}

template <class Keys, class Values, class Less, class Segments>
LANEFOLD_DEVICE void run_kernel(const merge_sort_job<Keys, Values, Less, Segments>& job,
                                const tiling& tiles) {
  constexpr bool is_segmented = !is_same<Segments, whole_input>;
  constexpr int run = merge_tile{Keys::item_bytes, Values::item_bytes, is_segmented}.run();
  constexpr int tile_items = merge_tile{Keys::item_bytes, Values::item_bytes, is_segmented}.items();
  const auto tile_count = divide_up<int64>(tiles.item_count, tile_items);
  const auto tile_at = [&](int64 tile) {
    return index_range{tile * tile_items, smaller((tile + 1) * tile_items, tiles.item_count)};
  };
  const scratch_items<merge_piece> pieces(tiles.records);
  uint8* free_scratch = reinterpret_cast<uint8*>(tiles.records) + tile_count * sizeof(merge_piece);
  const sort_items<Keys> keys(job.keys, tiles.item_count, free_scratch);
  const sort_items<Values> values(job.values, tiles.item_count, free_scratch);
  const int rounds = tiles.tree_levels;

  wait_for_earlier_kernels();
  if (tiles.step == 0) {
    const tile_sorter<Keys, Values, Less, Segments> sorter(job, tiles);
    return sorter.sort(keys, values, rounds == 0 ? sort_place::output : place_of_runs(rounds, is_segmented));
  }

  const int round = (tiles.step - 1) / merge_phases(is_segmented);
  const int phase = (tiles.step - 1) % merge_phases(is_segmented);
  const sort_place from = place_of_runs(rounds - round, is_segmented);
  if (is_segmented && round == rounds) {
    // Only where the output could not be home.
    const index_range tile = tile_at(block_index());
    const merge_piece all{0, 0, tile.first, 0, static_cast<int>(tile.end - tile.first)};
    const auto in_place = [&](int place) { return tile.first + place; };
    if constexpr (Keys::spare_copies == 2) move_items<run>(keys, from, sort_place::output, all, in_place);
    if constexpr (Values::spare_copies == 2) move_items<run>(values, from, sort_place::output, all, in_place);
  } else if (phase == split_phase) {
    const int64 tile = launch_thread_index();
    if (tile >= tile_count) return;
    keys.read(from, [&](const auto& runs) {
      pieces.set(tile, find_piece(job, runs, tile_at(tile), int64{tile_items} << round, tiles.item_count));
    });
  } else if (const merge_piece piece = pieces.get(block_index()); piece.count == 0) {
    return;
  } else if (phase == merge_items_phase) {
    merge<run>(keys, values, from,
               is_segmented ? sort_place::spare : place_of_runs(rounds - round - 1, false), piece, job.less);
  } else if constexpr (is_segmented) {
    const auto in_place = [&](int place) { return piece.out_first + place; };
    move_items<run>(keys, sort_place::spare, from, piece, in_place);
    move_items<run>(values, sort_place::spare, from, piece, in_place);
  }
}

}  // namespace lanefold::detail
