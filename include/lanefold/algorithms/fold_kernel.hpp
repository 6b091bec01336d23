// What the kernels of scan and reduce have in common.
#pragma once

#include <lanefold/algorithms/init.hpp>
#include <lanefold/operators/properties.hpp>
#include <lanefold/simt/look_back.hpp>
#include <lanefold/simt/tile_memory.hpp>

namespace lanefold::detail {

template <class T, class Op>
LANEFOLD_DEVICE accumulating<T, unmarked_type<Op>> combiner(const Op& op) {
  return {unmarked(op)};
}

// Only the launch's first thread reads init. Every tile's result depends on that thread's, so nothing is
// written before init has been read.
template <class T, class Init>
LANEFOLD_DEVICE partial<T> init_of_thread(const Init& init) {
  if constexpr (has_init<Init>) {
    if (block_index() == 0 && thread_index() == 0) {
      return {detail::convert<T>(access::load_item(init, 0)), true};
    }
  }
  return {};
}

template <class T>
struct tile_storage {
  parked_items<T> share;
  parked_items<T> warp_totals;
  parked_items<T> level_totals;
};

template <class T>
LANEFOLD_DEVICE tile_storage<T> storage_of_warp(int run_length) {
  const tile_memory layout{sizeof(T), run_length, block_warps()};
  return {parked_items<T>(shared_memory() + layout.parked_by_warp(warp_index())),
          parked_items<T>(shared_memory() + layout.warp_totals()),
          parked_items<T>(shared_memory() + layout.level_totals())};
}

}  // namespace lanefold::detail
