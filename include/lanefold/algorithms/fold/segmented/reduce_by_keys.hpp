// A reduce over runs of equal keys. It is a unique of the keys, in which each head also ends the run before
// it: beside a head's key, a warp packs the fold of that earlier run.
#pragma once

#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/algorithms/fold/segmented/run_lengths.hpp>
#include <lanefold/algorithms/fold/segmented/summary.hpp>
#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/select/run_heads.hpp>

namespace lanefold::detail {

template <class T>
using run_summary = segment_summary<carrier<T>, true>;

// What a warp tile has of the runs that go on outside it.
template <class T>
struct outer_runs {
  partial<T> leading;   // The items before its first head. Only the first lane needs this.
  partial<T> trailing;  // Those from its last head on, or all if it has none.
};

// Carries each lane's `sum` on from the lanes before it, back to the nearest with a head. Every lane must
// call it.
template <bool Unrolls, class T, class Combine>
LANEFOLD_DEVICE T scan_from_heads(T sum, bool has_items, bool has_heads, const Combine& combine) {
  const int lane = lane_index();
  const uint32 nearest_heads = ballot(has_heads) << (warp_lanes - 1 - lane);  // This lane's bit is on top.
  const auto step = [&](int distance) {
    const T left = detail::shuffle(sum, lane - distance);
    const bool is_same_run = nearest_heads >> (warp_lanes - distance) == 0;
    if (has_items && lane >= distance && is_same_run) sum = combine(left, sum);
  };
  if constexpr (Unrolls) {
    LANEFOLD_UNROLL
    for (int distance = 1; distance < warp_lanes; distance *= 2) step(distance);
  } else {
    LANEFOLD_KEEP_ROLLED
    for (int distance = 1; distance < warp_lanes; distance *= 2) step(distance);
  }
  return sum;
}

// Packs the fold before each head of a round, which follows the items of `open`. Gives the fold that the
// round leaves open. Every lane must call it.
template <int Length, class T, class Combine>
LANEFOLD_DEVICE T pack_folds(const staged_items<T>& staged, thread_items mine, uint32 heads, int first_place,
                             const partial<T>& open, const partial<T>& start, const Combine& combine) {
  const packet<T, Length> items = staged.template load<Length>(mine.first);
  packet<T, Length> folds_before;
  T sum = open.value;
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) {
    folds_before[item] = sum;
    partial<T> left{sum, item > 0 || (lane_index() == 0 && open.exists)};
    if (is_marked(heads, item)) left = start;
    if (item < mine.count) sum = combine.append(left, items[item]).value;
  }
  pack_marked(folds_before, heads, staged, first_place);

  // The fold before a lane's first head lacks what the lanes before it left open.
  sum = scan_from_heads<(Length > 1)>(sum, mine.count > 0, heads != 0, combine);
  const T before = detail::shuffle(sum, lane_index() - 1);
  if (heads != 0 && lane_index() > 0)
    staged.set(first_place, is_marked(heads, 0) ? before : combine(before, staged.get(first_place)));
  return detail::shuffle(sum, count_bits(ballot(mine.count > 0)) - 1);
}

// The same for a round without heads.
template <int Length, class T, class Combine>
LANEFOLD_DEVICE T extend_fold(const staged_items<T>& staged, thread_items mine, const partial<T>& open,
                              const Combine& combine) {
  const packet<T, Length> items = staged.template load<Length>(mine.first);
  T sum = combine.append({open.value, lane_index() == 0 && open.exists}, items[0]).value;
  LANEFOLD_UNROLL
  for (int item = 1; item < Length; ++item) {
    if (item < mine.count) sum = combine(sum, items[item]);
  }
  const int lanes = count_bits(ballot(mine.count > 0));
  return detail::shuffle(warp_scan<(Length > 1)>(sum, lanes, combine), lanes - 1);
}

// Writes the keys of a warp tile's `heads`, and the folds of the runs that they end. fold_before(i) gives
// that for any head but the first. Every thread must call it.
template <class T, class Job, class Tile, class Function>
LANEFOLD_DEVICE void write_runs(const Job& job, const Tile& tile, int heads,
                                const outer_runs<carrier<T>>& outer, const Function& fold_before) {
  const auto combine = combiner<T>(job.op);
  const join_summaries<plain<decltype(combine)>> join{combine};
  const run_summary<T> mine(outer.trailing, heads);
  const run_summary<T> before =
      tile.total_before(mine, join, [](const run_summary<T>& total) { return total.ends() > 0; });
  const auto first = static_cast<int64>(before.ends());
  const auto& folds = job.out.values;
  const auto write_fold = [&](int64 run, const partial<carrier<T>>& fold) {
    if (run >= 0 && run < folds.capacity) store_result<T>(folds.items, fold.value, run);
  };

  if (heads > 0) {
    write_packed(tile.items(), heads, job.out.keys, first);
    // Only run lengths go to an exact output.
    with_needed_check(folds.items, tile.span().count, [&](const auto& out) {
      store_each(out, first, folds.room_for(first, heads - 1), [&](int run) { return fold_before(run + 1); });
    });
    if (lane_index() == 0) write_fold(first - 1, combine.join(before.open(), outer.leading));
  }
  if (tile.is_last_thread()) {
    write_fold(first + heads - 1, join(before, mine).open());
    access::store_item(exact_output(job.out.count), 0, first + heads);
  }
}

template <class T, class Key, class Job>
LANEFOLD_DEVICE void reduce_runs(const Job& job, const tiling& tiles) {
  using tile_type = packed_tile<Key, sizeof(T), run_summary<T>>;
  const tile_type tile(tiles);
  const staged_items<T> values = tile.template side<T>();
  const staged_items<carrier<T>> carried = tile.template side<carrier<T>>();
  tile.stage(job.in, values);
  const auto combine = combiner<T>(job.op);
  partial<carrier<T>> start{.exists = has_init<decltype(job.init)>};
  if (tile.span().count > 0) start = segment_start<T>(job.init, 0);

  outer_runs<carrier<T>> outer{.leading = {.exists = true}, .trailing = {}};
  const auto pack = [&](thread_items mine, uint32 marks, int place) {
    if (mine.first == 0 && is_marked(marks, 0)) outer.leading.exists = false;
    outer.trailing = {
        pack_folds<tile_type::length>(carried, mine, marks, place, outer.trailing, start, combine), true};
  };
  const auto pass = [&](thread_items mine) {
    outer.trailing = {extend_fold<tile_type::length>(carried, mine, outer.trailing, combine), true};
  };
  const int heads = pack_heads(tile, job.segments, pack, pass);
  if (heads > 0) outer.leading.value = carried.get(0);
  write_runs<T>(job, tile, heads, outer, [&](int head) { return values.get(head); });
}

template <class Key, class Job>
LANEFOLD_DEVICE void measure_runs(const Job& job, const tiling& tiles) {
  using tile_type = packed_tile<Key, sizeof(head_position), run_summary<int64>>;
  const tile_type tile(tiles);
  const staged_items<head_position> positions = tile.template side<head_position>();
  const int heads = pack_heads(tile, job.segments, [&](thread_items mine, uint32 marks, int place) {
    const auto position_of = [&](int item) { return static_cast<head_position>(mine.first + item); };
    pack_marked(make_packet<head_position, tile_type::length>(position_of), marks, positions, place);
  });

  outer_runs<int64> outer{{0, true}, {tile.span().count, true}};
  if (heads > 0) {
    outer.leading.value = positions.get(0);
    outer.trailing.value -= positions.get(heads - 1);
  }
  write_runs<int64>(job, tile, heads, outer,
                    [&](int head) { return int64{positions.get(head) - positions.get(head - 1)}; });
}

template <class T, class Keys, class Equal, class... Parts>
LANEFOLD_DEVICE void run_kernel(
    const segmented_job<T, fold_kind::reduce, key_runs<Keys, Equal>, Parts...>& job, const tiling& tiles) {
  wait_for_earlier_kernels();
  if constexpr (is_same<decltype(job.op), add_ones>) {
    measure_runs<value_of<Keys>>(job, tiles);
  } else {
    reduce_runs<T, value_of<Keys>>(job, tiles);
  }
}

}  // namespace lanefold::detail
