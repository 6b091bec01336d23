// One warp's part of a segmented scan or reduce. Beside each staged item lies a tail flag, which is set where
// a segment ends. Nothing here knows where the flags come from.
#pragma once

#include <lanefold/algorithms/fold/segmented/starts.hpp>
#include <lanefold/algorithms/fold/segmented/summary.hpp>

namespace lanefold::detail {

template <class T>
class segmented_tile {
  using carried = carrier<T>;
  static constexpr int length = packet_length_of(sizeof(T));

 public:
  using summary = segment_summary<carried, false>;

  LANEFOLD_DEVICE segmented_tile(const tiling& tiles, int items_per_thread)
      : tiles_(tiles), layout_{sizeof(T) + 1, items_per_thread, block_warps(), sizeof(total)} {}

  [[nodiscard]] LANEFOLD_DEVICE int capacity() const { return warp_lanes * layout_.items_per_thread; }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<T> items() const { return staged_items<T>(memory()); }

  [[nodiscard]] LANEFOLD_DEVICE staged_items<uint8> ends() const {
    return staged_items<uint8>(memory() + capacity() * static_cast<int>(sizeof(T)));
  }

  // Every lane must call it.
  LANEFOLD_DEVICE void clear_ends() const {
    LANEFOLD_KEEP_ROLLED
    for (int at = lane_index() * widest_access; at < capacity(); at += warp_lanes * widest_access) {
      ends().store(at, placeholder<packet<uint8, widest_access>>());
    }
    sync_warp();
  }

  // Replaces the `count` staged items of each warp by their prefixes. Every thread must call it.
  template <fold_kind Kind, class Starts, class Combine>
  LANEFOLD_DEVICE void scan(int count, const Starts& start, const Combine& combine) const {
    const thread_items my_items = items_of_thread(layout_.items_per_thread, count);
    const partial<carried> first =
        block_index() == 0 && thread_index() == 0 ? start.first() : partial<carried>{};
    const pass_state mine = pass<fold_kind::reduce, length>(my_items, {first}, start, combine);
    const summary before = exchange<Kind>({mine.sum, mine.ends}, my_items.count > 0, combine);
    pass<Kind, length>(my_items, {first.exists ? first : before.open()}, start, combine);
    sync_warp();
  }

  // Reduces one warp's `count` staged items, at least one, which follow those that `earlier` sums up. Gives
  // the summary of both. Every lane must call it.
  template <class Combine>
  LANEFOLD_DEVICE summary reduce_after(const summary& earlier, int count, const common_start<carried>& start,
                                       const Combine& combine) const {
    const bool is_first = lane_index() == 0;
    const thread_items my_items = items_of_thread(layout_.items_per_thread, count);
    const partial<carried> first{earlier.open().value, is_first && earlier.open().exists};
    const pass_state mine = pass<fold_kind::inclusive_scan, length>(my_items, {first}, start, combine);
    const join_summaries<Combine> join{combine};
    const summary own(mine.sum, mine.ends + (is_first ? earlier.ends() : 0));
    const total through = warp_scan(detail::bit_cast<total>(own), lanes_with(count), combiner<summary>(join));

    const auto before = detail::bit_cast<summary>(detail::shuffle(through, lane_index() - 1));
    if (!is_first) complete_first_segment(mine, before.open(), combine);
    sync_warp();
    return detail::bit_cast<summary>(detail::shuffle(through, lanes_with(count) - 1));
  }

  // The same where no segment ends among the items, which needs no flags.
  template <class Combine>
  LANEFOLD_DEVICE summary extend(const summary& earlier, int count, const Combine& combine) const {
    const partial<carried> first{earlier.open().value, lane_index() == 0 && earlier.open().exists};
    const partial<carried> mine = thread_fold<length>(
        carried_items(), items_of_thread(layout_.items_per_thread, count), first, combine);
    const int lanes = lanes_with(count);
    const carried all = detail::shuffle(warp_scan(mine.value, lanes, combine), lanes - 1);
    sync_warp();
    return {{all, true}, earlier.ends()};
  }

  // Trades a thread's summary for that of all items before it. Every thread must call it.
  template <fold_kind Kind, class Combine>
  LANEFOLD_DEVICE summary exchange(const summary& mine, bool has_items, const Combine& combine) const {
    const join_summaries<Combine> join_op{combine};
    const auto join = combiner<summary>(join_op);
    const block_prefix<total> in_tile =
        block_scan(partial<total>{detail::bit_cast<total>(mine), has_items}, warps_with_items(tiles_),
                   staged_items<total>(shared_memory() + layout_.warp_totals()), join);

    const partial<total> before = join.join(earlier_tiles<Kind>(in_tile, has_items, join), in_tile.before);
    return before.exists ? detail::bit_cast<summary>(before.value) : summary({}, 0);
  }

 private:
  using total = carrier<summary>;

  struct pass_state {
    partial<carried> sum;
    uint32 ends = 0;    // It matters only whether this is zero.
    int first_end = 0;  // Where the packet with the first end is staged.
  };

  [[nodiscard]] LANEFOLD_DEVICE uint8* memory() const {
    return shared_memory() + layout_.staged_by_warp(warp_index());
  }

  [[nodiscard]] LANEFOLD_DEVICE staged_items<carried> carried_items() const {
    return staged_items<carried>(memory());
  }

  // Every lane must call it.
  [[nodiscard]] LANEFOLD_DEVICE int lanes_with(int count) const {
    return count_bits(ballot(lane_index() * layout_.items_per_thread < count));
  }

  // Looks back only as far as this warp needs. Every thread must call it.
  template <fold_kind Kind, class Join>
  LANEFOLD_DEVICE partial<total> earlier_tiles(const block_prefix<total>& in_tile, bool has_items,
                                               const Join& join) const {
    const look_back<total> tree(tiles_, staged_items<total>(shared_memory() + layout_.level_totals()));
    const auto has_ends = [](const total& items) { return detail::bit_cast<summary>(items).ends() > 0; };
    // Nothing before an end matters after it. Where this tile has one, the tile before it likely does too.
    if (has_ends(in_tile.total) && tree.ancestors_completed() == 0) {
      tree.publish_only(in_tile.total);
      const bool follows_end = in_tile.before.exists && has_ends(in_tile.before.value);
      if (ballot(has_items && !follows_end) == 0) return {};
      return tree.gather_until(has_ends, join);
    }
    // A tile that has no result to write reads only what it must sum up for its successors.
    const bool has_results = Kind != fold_kind::reduce || has_ends(in_tile.total);
    return tree.exchange(in_tile.total, has_results ? tiles_.tree_levels : tree.ancestors_completed(), join);
  }

  // Goes through a thread's items, and begins again from `start` after each end. A reduce leaves the items as
  // they are.
  template <fold_kind Kind, int Length, class Starts, class Combine>
  LANEFOLD_DEVICE pass_state pass(thread_items my_items, pass_state state, const Starts& start,
                                  const Combine& combine) const {
    const int end = my_items.first + my_items.count;
    int index = my_items.first;
    LANEFOLD_KEEP_ROLLED
    for (; index + Length <= end; index += Length) {
      packet<carried, Length> values = carried_items().template load<Length>(index);
      const raw<Length> flags = to_raw(ends().template load<Length>(index));
      LANEFOLD_UNROLL
      for (int item = 0; item < Length; ++item) {
        const partial<carried> next = combine.append(state.sum, values[item]);
        values[item] = Kind == fold_kind::exclusive_scan ? state.sum.value : next.value;
        const bool is_end = (flags.words[item / 4] >> (item % 4 * 8) & 1) != 0;
        state.sum =
            is_end ? start.template after_end<Kind != fold_kind::reduce>(index + item, next.value) : next;
      }
      if constexpr (Kind != fold_kind::reduce) carried_items().store(index, values);

      if (state.ends == 0) state.first_end = index;
      LANEFOLD_UNROLL
      for (const uint32 word : flags.words) state.ends |= word;
    }
    if constexpr (Length > 1) return pass<Kind, 1>({index, end - index}, state, start, combine);
    return state;
  }

  // Only the first segment to end among a thread's items can have begun before them.
  template <class Combine>
  LANEFOLD_DEVICE void complete_first_segment(const pass_state& mine, const partial<carried>& before,
                                              const Combine& combine) const {
    if (!before.exists || mine.ends == 0) return;
    int last_item = mine.first_end;
    while (ends().get(last_item) == 0) ++last_item;
    carried_items().set(last_item, combine(before.value, carried_items().get(last_item)));
  }

  const tiling& tiles_;
  tile_memory layout_;
};

}  // namespace lanefold::detail
