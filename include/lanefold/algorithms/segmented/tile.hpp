// One warp's part of a segmented scan or reduce. Beside each parked item lies a flag, which is set where a
// segment ends. Nothing here knows where the flags come from.
#pragma once

#include <lanefold/algorithms/fold_kernel.hpp>
#include <lanefold/algorithms/segmented/stretch.hpp>

namespace lanefold::detail {

template <class T, bool CountsEnds>
class segmented_tile {
  using carried = carrier<T>;
  using summary = stretch<carried, CountsEnds>;
  using total = carrier<summary>;
  static constexpr int length = packet_length_of(sizeof(T));

 public:
  LANEFOLD_DEVICE segmented_tile(const tiling& tiles, const warp_share& share)
      : tiles_(tiles),
        layout_{sizeof(T) + 1, tiles.items_per_thread, block_warps(), sizeof(total)},
        run_(run_of_lane(tiles.items_per_thread, share.count)) {}

  [[nodiscard]] LANEFOLD_DEVICE parked_items<T> items() const { return parked_items<T>(memory()); }

  [[nodiscard]] LANEFOLD_DEVICE parked_items<uint8> ends() const {
    return parked_items<uint8>(memory() + warp_lanes * tiles_.items_per_thread * static_cast<int>(sizeof(T)));
  }

  // Every lane must call it.
  LANEFOLD_DEVICE void clear_ends() const {
    const int flags = warp_lanes * tiles_.items_per_thread;
    LANEFOLD_KEEP_ROLLED
    for (int at = lane_index() * widest_access; at < flags; at += warp_lanes * widest_access) {
      ends().store(at, placeholder<packet<uint8, widest_access>>());
    }
    sync_warp();
  }

  // A scan's results replace the items, and a reduce's the last item of each segment. If it CountsEnds, gives
  // the number of segments that end before this warp's share. Every thread must call it.
  template <fold_kind Kind, class Combine>
  LANEFOLD_DEVICE int64 fold(const partial<carried>& start, const Combine& combine) const {
    const partial<carried> first = block_index() == 0 && thread_index() == 0 ? start : partial<carried>{};
    constexpr fold_kind first_pass =
        Kind == fold_kind::reduce ? fold_kind::inclusive_scan : fold_kind::reduce;
    const run_state mine = pass<first_pass, length>(run_, {first}, start, combine);
    const summary before = exchange(summary(mine.sum, mine.ends), combine);

    if constexpr (Kind != fold_kind::reduce) {
      pass<Kind, length>(run_, {first.exists ? first : before.open()}, start, combine);
    } else if (before.open().exists && mine.ends > 0) {
      // Only the first segment to end in the run has items before it.
      const int last_item = run_.first + mine.items_before_end;
      runs().set(last_item, combine(before.open().value, runs().get(last_item)));
    }
    sync_warp();
    return CountsEnds ? static_cast<int64>(detail::shuffle(before.ends(), 0)) : 0;
  }

 private:
  struct run_state {
    partial<carried> sum;
    int ends = 0;
    int items_before_end = 0;
  };

  [[nodiscard]] LANEFOLD_DEVICE uint8* memory() const {
    return shared_memory() + layout_.parked_by_warp(warp_index());
  }

  [[nodiscard]] LANEFOLD_DEVICE parked_items<carried> runs() const { return parked_items<carried>(memory()); }

  // Goes through a run, and begins again from `start` after each end. A reduce leaves the items as they are.
  template <fold_kind Kind, int Length, class Combine>
  LANEFOLD_DEVICE run_state pass(lane_run run, run_state state, const partial<carried>& start,
                                 const Combine& combine) const {
    const int end = run.first + run.count;
    int index = run.first;
    LANEFOLD_KEEP_ROLLED
    for (; index + Length <= end; index += Length) {
      packet<carried, Length> values = runs().template load<Length>(index);
      const packet<uint8, Length> is_end = ends().template load<Length>(index);
      LANEFOLD_UNROLL
      for (int item = 0; item < Length; ++item) {
        const partial<carried> next = combine.append(state.sum, values[item]);
        values[item] = Kind == fold_kind::exclusive_scan ? state.sum.value : next.value;
        state.sum = is_end[item] != 0 ? start : next;
        state.ends += is_end[item];
        state.items_before_end += state.ends == 0 ? 1 : 0;
      }
      if constexpr (Kind != fold_kind::reduce) runs().store(index, values);
    }
    if constexpr (Length > 1) return pass<Kind, 1>({index, end - index}, state, start, combine);
    return state;
  }

  // Trades a run's stretch for that of all items before the run.
  template <class Combine>
  LANEFOLD_DEVICE summary exchange(const summary& mine, const Combine& combine) const {
    const join_stretches<Combine> join_op{combine};
    const auto join = combiner<summary>(join_op);
    const block_prefix<total> in_tile =
        block_scan(partial<total>{detail::bit_cast<total>(mine), run_.count > 0}, warps_with_items(tiles_),
                   parked_items<total>(shared_memory() + layout_.warp_totals()), join);

    const look_back<total> tree(tiles_, parked_items<total>(shared_memory() + layout_.level_totals()));
    const partial<total> before =
        join.join(tree.exchange(in_tile.total, tiles_.tree_levels, join), in_tile.before);
    return before.exists ? detail::bit_cast<summary>(before.value) : summary({}, 0);
  }

  const tiling& tiles_;
  tile_memory layout_;
  lane_run run_;
};

}  // namespace lanefold::detail
