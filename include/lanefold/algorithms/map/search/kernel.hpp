// A search, with or without a staged tree. Its results are known to be at most the number of sorted items.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/map/search/tree.hpp>
#include <lanefold/algorithms/map/transform/kernel.hpp>

namespace lanefold::detail {

// Every thread must call it.
template <class In, class Out, class Finder>
LANEFOLD_DEVICE void search_below_tree(const In& in, const Out& out, const Finder& finder,
                                       const tiling& tiles) {
  constexpr int length = queries_at_once(sizeof(value_of<decltype(finder.sorted)>), sizeof(value_of<In>));
  const warp_tile warp_items = tile_of_warp(tiles);
  wait_for_earlier_kernels();
  const search_tree<Finder> tree(finder, tiles.fan_out_bits);

  for_each_packet<length, 1>(in, warp_items, [&](int offset, const auto& queries) {
    const packet<int64, length> bounds = tree.find(queries);
    with_needed_check(out, finder.sorted_count, [&](const auto& checked) {
      access::store(checked, warp_items.first + offset, bounds);
    });
  });
  if constexpr (length > 1) {
    const int64 loose = loose_item_of_lane<length>(0, warp_items.count);
    if (loose < warp_items.count)
      access::store_item(out, warp_items.first + loose,
                         finder(access::load_item(in, warp_items.first + loose)));
  }
}

template <class In, class Out, class Side, bound_kind Kind, class Sorted, class Less>
LANEFOLD_DEVICE void run_kernel(const search_job<In, Out, Side, Kind, Sorted, Less>& job,
                                const tiling& tiles) {
  if (tiles.fan_out_bits > 0)
    return search_below_tree(get<0>(access::parts_of(job.inputs)), job.out, job.op, tiles);
  with_needed_check(job.out, job.op.sorted_count,
                    [&](const auto& out) { transform_tile<1>(job.inputs, out, job.op, tiles); });
}

}  // namespace lanefold::detail
