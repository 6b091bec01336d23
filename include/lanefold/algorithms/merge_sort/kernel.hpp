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

// The piece whose results lie in `tile`. Sets `is_broken` if its two ends cross.
template <class Job, class Keys>
LANEFOLD_DEVICE merge_piece find_piece(const Job& job, const Keys& keys, index_range tile, int64 run_items,
                                       int64 item_count, uint64& is_broken) {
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
  const int64 wanted = left_items_before(first + count) - left;
  const auto left_count = static_cast<int>(clamped<int64>(wanted, 0, count));
  if (left_count != wanted) is_broken = 1;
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

// Notes, for each of this thread's Run places in the merged piece, where in `keys` its key is. Gives the keys
// that it has taken from the left run.
template <int Run, class Key, class Less>
LANEFOLD_DEVICE index_range merge_run(const parked_items<Key>& keys, const merge_piece& piece,
                                      const Less& less, const parked_items<uint16>& order) {
  const int first = smaller(thread_index() * Run, piece.count);
  int left =
      split_merge(first, piece.left_count, piece.count - piece.left_count, [&](int in_left, int in_right) {
        return goes_before<in_kernel>(less, keys.get(piece.left_count + in_right), keys.get(in_left));
      });
  const int first_left = left;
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
  return {first_left, left};
}

template <int Run, class Keys, class Values, class Less>
LANEFOLD_DEVICE void merge(const sort_items<Keys>& keys, const sort_items<Values>& values, sort_place from,
                           sort_place to, const merge_piece& piece, const Less& less,
                           [[maybe_unused]] uint8* guard_memory) {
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
  [[maybe_unused]] const index_range taken = merge_run<Run>(parked, piece, less, order);
  if constexpr (needs_guards<Less, typename Keys::item>) {
    if (!splits_fit(taken, piece.left_count, guard_memory)) {
      for (int row = 0; row < Run; ++row) order.set(offset_of(row), static_cast<uint16>(offset_of(row)));
    }
  }
  sync_block();

  keys.template scatter<Run>(
      to, [&](int row) { return offset_of(row) < piece.count ? piece.out_first + offset_of(row) : -1; },
      [&](int row) { return parked.get(order.get(offset_of(row))); });
  move_items<Run>(values, from, to, piece, [&](int place) { return source_of(order.get(place)); });
}

template <class Keys, class Values, class Less, class Segments>
class merge_launches {
  using job_type = merge_sort_job<Keys, Values, Less, Segments>;
  static constexpr bool is_segmented = job_type::is_segmented;
  static constexpr int run = merge_tile{Keys::item_bytes, Values::item_bytes, is_segmented}.run();
  static constexpr int tile_items = merge_tile{Keys::item_bytes, Values::item_bytes, is_segmented}.items();
  static constexpr int guards_at =
      merge_tile{Keys::item_bytes, Values::item_bytes, is_segmented}.item_memory_bytes();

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
    const int64 tile = launch_thread_index();
    if (tile >= tile_count()) return;
    keys_.read(place_before(round), [&](const auto& runs) {
      const int64 run_items = int64{tile_items} << round;
      pieces().set(tile,
                   find_piece(job_, runs, tile_at(tile), run_items, tiles_.item_count, is_broken(round)));
    });
  }

  LANEFOLD_DEVICE void merge_piece_of_block(int round) const {
    merge_piece piece = pieces().get(block_index());
    if (piece.count == 0) return;
    if (is_broken(round) != 0) piece = {piece.out_first, 0, piece.out_first, piece.count, piece.count};
    const sort_place to = is_segmented ? sort_place::spare : place_before(round + 1);
    merge<run>(keys_, values_, place_before(round), to, piece, job_.less, shared_memory() + guards_at);
  }

  LANEFOLD_DEVICE void copy_back() const {
    const merge_piece piece = pieces().get(block_index());
    if (piece.count == 0) return;
    copy(keys_, sort_place::spare, sort_place::home, piece);
    copy(values_, sort_place::spare, sort_place::home, piece);
  }

  // Where the output could not be home.
  LANEFOLD_DEVICE void copy_out() const {
    const index_range tile = tile_at(block_index());
    const merge_piece all{0, 0, tile.first, 0, static_cast<int>(tile.end - tile.first)};
    if constexpr (Keys::spare_copies == 2) copy(keys_, sort_place::home, sort_place::output, all);
    if constexpr (Values::spare_copies == 2) copy(values_, sort_place::home, sort_place::output, all);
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

  // Where the runs are, so that the last round leaves them in the output.
  [[nodiscard]] LANEFOLD_DEVICE sort_place place_before(int round) const {
    if (is_segmented) return sort_place::home;
    if (round == rounds()) return sort_place::output;
    return (rounds() - round) % 2 == 1 ? sort_place::spare : sort_place::home;
  }

  template <class Operands>
  static LANEFOLD_DEVICE void copy(const sort_items<Operands>& items, sort_place from, sort_place to,
                                   const merge_piece& piece) {
    move_items<run>(items, from, to, piece, [&](int place) { return piece.out_first + place; });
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
  constexpr bool is_segmented = !is_same<Segments, whole_input>;
  const merge_launches<Keys, Values, Less, Segments> launches(job, tiles);
  wait_for_earlier_kernels();
  if (tiles.step == 0) return launches.sort_tile();

  const int round = (tiles.step - 1) / merge_phases(is_segmented);
  const int phase = (tiles.step - 1) % merge_phases(is_segmented);
  if constexpr (is_segmented) {
    if (round == tiles.tree_levels) return launches.copy_out();
    if (phase == copy_back_phase) return launches.copy_back();
  }
  if (phase == split_phase) return launches.split(round);
  launches.merge_piece_of_block(round);
}

}  // namespace lanefold::detail
