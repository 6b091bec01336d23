// What the kernels of all scans and reduces have in common.
#pragma once

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/collectives/look_back.hpp>
#include <lanefold/collectives/tile_memory.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

template <class T, class Op>
LANEFOLD_DEVICE accumulating<T, unmarked_type<Op>> combiner(const Op& op) {
  return {unmarked(op)};
}

// Only the launch's first thread reads init. Every tile's result depends on that thread's, so nothing is
// written before init has been read.
template <class T, class Init>
LANEFOLD_DEVICE partial<carrier<T>> init_of_thread(const Init& init) {
  if constexpr (has_init<Init>) {
    if (block_index() == 0 && thread_index() == 0) {
      return {detail::bit_cast<carrier<T>>(detail::convert<T>(access::load_item(init, 0))), true};
    }
  }
  return {};
}

// Each segment starts from init, so any thread may read it here.
template <class T, class Init>
LANEFOLD_DEVICE partial<carrier<T>> segment_start(const Init& init) {
  if constexpr (has_init<Init>) {
    return {detail::bit_cast<carrier<T>>(detail::convert<T>(access::load_item(init, 0))), true};
  } else {
    return {};
  }
}

template <class T, class Out>
LANEFOLD_DEVICE void store_result(const Out& out, const carrier<T>& result, int64 index = 0) {
  access::store_item(out, index, detail::bit_cast<T>(result));
}

template <class T>
struct tile_storage {
  staged_items<T> items;
  staged_items<carrier<T>> carried;  // This is the same memory as `items`.
  staged_items<carrier<T>> warp_totals;
  staged_items<carrier<T>> level_totals;
};

template <class T>
LANEFOLD_DEVICE tile_storage<T> storage_of_warp(int items_per_thread) {
  const tile_memory layout{sizeof(T), items_per_thread, block_warps()};
  uint8* const items = shared_memory() + layout.staged_by_warp(warp_index());
  return {staged_items<T>(items), staged_items<carrier<T>>(items),
          staged_items<carrier<T>>(shared_memory() + layout.warp_totals()),
          staged_items<carrier<T>>(shared_memory() + layout.level_totals())};
}

}  // namespace lanefold::detail
