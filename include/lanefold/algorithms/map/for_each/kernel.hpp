// A for_each. Items move in packets where the function gets copies, or could not tell them from the items.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/algorithms/map/for_each/job.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

// A load cannot pass a store of the function's, unless the compiler sees that their offsets differ.
template <class In, class Function>
LANEFOLD_DEVICE void visit_in_place(const In& in, const Function& function, const tiling& tiles) {
  constexpr int rows = 4;
  const warp_tile warp_items = tile_of_warp(tiles);
  prefetch_ahead(in, tiles, warp_items);
  int offset = lane_index();
  LANEFOLD_KEEP_ROLLED
  for (; offset + (rows - 1) * warp_lanes < warp_items.count; offset += rows * warp_lanes) {
    const int64 first = warp_items.first + offset;
    LANEFOLD_UNROLL
    for (int64 row = 0; row < rows; ++row) in_kernel::visit(function, in, first + row * warp_lanes);
  }
  LANEFOLD_KEEP_ROLLED
  for (; offset < warp_items.count; offset += warp_lanes)
    in_kernel::visit(function, in, warp_items.first + offset);
}

template <bool GivesCopies, class In, class Function>
LANEFOLD_DEVICE void run_kernel(const for_each_job<GivesCopies, In, Function>& job, const tiling& tiles) {
  using T = value_of<In>;
  wait_for_earlier_kernels();
  if constexpr (GivesCopies || (is_one_of<In, T*, const T*> && takes_by_value<Function, T>)) {
    constexpr int length = for_each_packet_length(access::packets<In>());
    const auto visit = [&](const T& item) { in_kernel::visit(job.function, &item, 0); };
    for_each_item<length, rows_per_access<In>(length)>(job.in, tiles, visit);
  } else {
    visit_in_place(job.in, job.function, tiles);
  }
}

}  // namespace lanefold::detail
