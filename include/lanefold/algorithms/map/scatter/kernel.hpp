// A check for repeated indices on the GPU, and the scatter that keeps the last item of each.
#pragma once

#include <lanefold/algorithms/map/scatter/job.hpp>
#include <lanefold/algorithms/map/scatter/search.hpp>
#include <lanefold/algorithms/map/transform/kernel.hpp>

namespace lanefold::detail {

template <class Out>
LANEFOLD_DEVICE void run_kernel(const repeat_check_job<Out>& job, const tiling& tiles) {
  const repeat_search<Out> search(job.out, job.route, tiles);
  wait_for_earlier_kernels();
  if (!is_last_scatter_step(tiles)) {
    search.watch_order([] {});
  } else if (search.may_repeat()) {
    search.make_passes(1, [](int /*pass*/, const auto& table, int64 position) {
      if (const fault repeat = table.claim(position); repeat.exists()) report(repeat);
    });
  }
}

// The launch may have fewer blocks than tiles. Lowering `first_block` moves a block on to its next tile.
template <class Transform>
LANEFOLD_DEVICE void transform_tiles_in_turn(const Transform& job, tiling tiles) {
  const int64 tile_items = int64{block_threads()} * tiles.items_per_thread;
  for (; tile_index(tiles) * tile_items < tiles.item_count; tiles.first_block -= tiles.tile_count) {
    run_kernel(job, tiles);
  }
}

// The first pass makes the claims, and the last writes the items that keep their places. If the op may have
// effects, a pass between them calls it for the others, while what they read is still as it was.
template <bool IsPure, class Transform, class Out>
LANEFOLD_DEVICE void write_last_items(const Transform& job, const repeat_search<Out>& search) {
  constexpr int passes = IsPure ? 2 : 3;
  search.make_passes(passes, [&](int pass, const auto& table, int64 position) {
    if (pass == 0) return static_cast<void>(table.claim(position));
    const bool writes = pass == passes - 1;
    if (table.keeps_place(position) != writes) return;
    const auto result = apply_in_kernel(job.op, access::load_item(job.inputs, position));
    if (writes) access::store_item(job.out, position, result);
  });
}

// Where items can be written again, indices that rise take only the one pass that watches their order.
template <bool MayBeInPlace, class Transform, class Tiling>
LANEFOLD_DEVICE void run_kernel(const scatter_job<MayBeInPlace, Transform>& job, const Tiling& tiles) {
  constexpr bool is_pure = scatter_job<MayBeInPlace, Transform>::is_pure;
  constexpr bool writes_early = is_pure && !MayBeInPlace;
  // Then even an item that is not wanted, and so not in the bitmap, must not share a place.
  constexpr bool may_change_its_stencil = MayBeInPlace && is_offer<decltype(Transform::op)>;
  const repeat_search<decltype(Transform::out)> search(job.transform.out, 0, tiles);
  wait_for_earlier_kernels();
  if (tiles.phase == 0) {
    search.watch_order([&] {
      if constexpr (writes_early) run_kernel(job.transform, tiles);
    });
  } else if (may_change_its_stencil ? search.may_be_disordered() : search.may_repeat()) {
    write_last_items<is_pure>(job.transform, search);
  } else if (search.may_be_disordered() || !writes_early) {
    transform_tiles_in_turn(job.transform, tiles);
  }
}

}  // namespace lanefold::detail
