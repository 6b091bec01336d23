// What the kernels that pack their results have in common: selects, partitions, uniques and reduces by key.
#pragma once

#include <lanefold/algorithms/fold/fold_kernel.hpp>
#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/collectives/compaction.hpp>

namespace lanefold::detail {

// A warp stages its items, and beside them SideBytes for each: a flag, or what goes with a key. A Total is
// what a warp's results add up to, and is all zero bits for none.
template <class Item, int SideBytes, class Total>
class packed_tile {
 public:
  static constexpr int length = round_length(larger<int>(sizeof(Item), SideBytes));

  LANEFOLD_DEVICE explicit packed_tile(const tiling& tiles)
      : tiles_(tiles),
        layout_{sizeof(Item) + SideBytes, tiles.items_per_thread, block_warps(), sizeof(Total)},
        span_(tile_of_warp(tiles)) {}

  [[nodiscard]] LANEFOLD_DEVICE const warp_tile& span() const { return span_; }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<Item> items() const { return staged_items<Item>(memory()); }

  template <class Side>
  [[nodiscard]] LANEFOLD_DEVICE staged_items<Side> side() const {
    static_assert(sizeof(Side) == SideBytes);
    return staged_items<Side>(memory() + warp_lanes * layout_.items_per_thread * int{sizeof(Item)});
  }

  // Every lane must call it, and later finish_staging.
  template <class In, class T>
  LANEFOLD_DEVICE void stage(const In& in, const staged_items<T>& staged) const {
    if constexpr (gains_from_prefetch<T, In>) prefetch_ahead(in, tiles_, span_);
    stage_tile<false>(in, span_, staged);
  }

  // Trades this warp's total for that of all warps before it. A tile without results does not wait for that,
  // and gets none. Tiles are short, so one warp does the work for all. Every thread must call it.
  template <class Op, class Test>
  LANEFOLD_DEVICE Total total_before(const Total& mine, const Op& op, const Test& has_results) const {
    using carried = carrier<Total>;
    const auto join = combiner<Total>(op);
    const staged_items<carried> totals(shared_memory() + layout_.warp_totals());
    const look_back<carried> tree(tiles_, staged_items<carried>(shared_memory() + layout_.level_totals()));
    const int lane = lane_index();
    if (lane == 0) totals.set(warp_index(), detail::bit_cast<carried>(mine));
    sync_block();

    const auto total_of_lane = [&] { return totals.get(smaller(lane, block_warps() - 1)); };
    const bool writes =
        is_last_tile(tiles_) || ballot(has_results(detail::bit_cast<Total>(total_of_lane()))) != 0;
    carried through = placeholder<carried>();
    if (warp_index() == 0) through = warp_scan(total_of_lane(), block_warps(), join);
    const partial<carried> earlier_tiles =
        tree.template exchange<false>(detail::shuffle(through, block_warps() - 1),
                                      writes ? tiles_.tree_levels : tree.ancestors_completed(), join);
    if (!writes) return placeholder<Total>();

    if (warp_index() == 0) {
      const partial<carried> earlier_warps{detail::shuffle(through, lane - 1), lane > 0};
      sync_warp();  // The spare lanes have read the last total too.
      if (lane < block_warps()) {
        const partial<carried> before = join.join(earlier_tiles, earlier_warps);
        totals.set(lane, before.exists ? before.value : placeholder<carried>());
      }
    }
    sync_block();
    return detail::bit_cast<Total>(totals.get(warp_index()));
  }

  // Whether this is the last thread of the launch, which writes what depends on all items.
  [[nodiscard]] LANEFOLD_DEVICE bool is_last_thread() const {
    return is_last_tile(tiles_) && thread_index() == block_threads() - 1;
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE uint8* memory() const {
    return shared_memory() + layout_.staged_by_warp(warp_index());
  }

  const tiling& tiles_;
  tile_memory layout_;
  warp_tile span_;
};

// Writes those of `count` packed items for which `out` has room. Every lane must call it.
template <class T, class Out>
LANEFOLD_DEVICE void write_packed(const staged_items<T>& packed, int count, const bounded_output<Out>& out,
                                  int64 first) {
  if (const int room = out.room_for(first, count); room > 0)
    store_tile(packed, {first, room, false}, out.items);
}

}  // namespace lanefold::detail
