// What the kernels of all scans and reduces have in common.
#pragma once

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/collectives/look_back.hpp>
#include <lanefold/collectives/tile_memory.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

template <class T, class Op>
LANEFOLD_DEVICE accumulating<T, unmarked_type<Op>> combiner(const Op& op) {
  return {unmarked(op)};
}

template <class T, class Item>
LANEFOLD_DEVICE carrier<T> carried_as(const Item& item) {
  return detail::bit_cast<carrier<T>>(detail::convert<T>(item));
}

// Any thread may read what a segment starts from, since nothing overwrites that.
template <class T, class Init>
LANEFOLD_DEVICE partial<carrier<T>> segment_start(const Init& init, [[maybe_unused]] int64 segment) {
  if constexpr (has_init<Init>) {
    return {carried_as<T>(read_init<in_kernel>(init, segment)), true};
  } else {
    return {};
  }
}

// Only the first thread of the first tile reads init. Every tile's result depends on that thread's, so
// nothing is written before init has been read.
template <class T, class Init>
LANEFOLD_DEVICE partial<carrier<T>> init_of_thread(const Init& init, const tiling& tiles) {
  if (has_init<Init> && tile_index(tiles) == 0 && thread_index() == 0) return segment_start<T>(init, 0);
  return {};
}

template <class T, class Out>
LANEFOLD_DEVICE void store_result(const Out& out, const carrier<T>& result, int64 index = 0) {
  access::store_item(out, index, detail::bit_cast<T>(result));
}

template <class T, class Item = T>
struct tile_storage {
  staged_items<Item> items;
  staged_items<carrier<Item>> carried;  // This is the same memory as `items`.
  staged_items<T> results;
  staged_items<carrier<T>> warp_totals;
  staged_items<carrier<T>> level_totals;
};

template <class T, class Item = T>
LANEFOLD_DEVICE tile_storage<T, Item> storage_of_warp(int items_per_thread, int result_bytes = 0) {
  const tile_memory layout{sizeof(Item), items_per_thread, block_warps(), sizeof(T), result_bytes};
  uint8* const items = shared_memory() + layout.staged_by_warp(warp_index());
  return {staged_items<Item>(items), staged_items<carrier<Item>>(items),
          staged_items<T>(shared_memory() + layout.results_of_warp(warp_index())),
          staged_items<carrier<T>>(shared_memory() + layout.warp_totals()),
          staged_items<carrier<T>>(shared_memory() + layout.level_totals())};
}

}  // namespace lanefold::detail
