// A transform: packets in, packets out, and no cooperation between threads.
#pragma once

#include <lanefold/algorithms/map/transform/job.hpp>
#include <lanefold/collectives/warp_tile.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

template <class Op, class Arguments, int... Indices>
LANEFOLD_DEVICE auto spread_in_kernel(const Op& op, const Arguments& arguments, index_list<Indices...>) {
  return call_in_kernel(unmarked(op), get<Indices>(arguments)...);
}

template <class Op, class Arguments>
LANEFOLD_DEVICE auto apply_in_kernel(const Op& op, const Arguments& arguments) {
  return spread_in_kernel(op, arguments, make_index_list<Arguments::size>{});
}

template <int Length, class Inputs, class Out, class Op>
LANEFOLD_DEVICE void transform_tile(const Inputs& inputs, const Out& out, const Op& op, const tiling& tiles) {
  using arguments = value_of<Inputs>;
  const auto apply = [&](const arguments& values) { return apply_in_kernel(op, values); };
  using result = decltype(apply(declval<arguments>()));

  // Packets are cut where the output is aligned, since shifted loads cost less than split stores.
  const auto head = static_cast<int>(smaller<int64>(items_before_packet<Length>(out, 0), tiles.item_count));
  const warp_tile warp_items = tile_of_warp(tiles, head);
  wait_for_earlier_kernels();

  constexpr int packet_bytes = Length * access::packets<Inputs>().leaf_bytes;
  constexpr int least_rows = has_layouts<Inputs> ? layout_packets_in_flight(packet_bytes) : 1;
  constexpr int rows = larger(rows_per_access<Inputs>(Length), int{least_rows});
  for_each_packet<Length, rows>(inputs, warp_items, [&](int offset, const auto& items) {
    const auto results = make_packet<result, Length>([&](int item) { return apply(items[item]); });
    access::store(out, warp_items.first + offset, results);
  });

  if (Length > 1 && tile_index(tiles) == 0 && warp_index() == 0) {
    const int64 loose = loose_item_of_lane<Length>(head, tiles.item_count);
    if (loose < tiles.item_count) access::store_item(out, loose, apply(access::load_item(inputs, loose)));
  }
}

template <int Length, class Inputs, class Out, class Op>
LANEFOLD_DEVICE void run_kernel(const transform_job<Length, Inputs, Out, Op>& job, const tiling& tiles) {
  transform_tile<Length>(job.inputs, job.out, job.op, tiles);
}

}  // namespace lanefold::detail
