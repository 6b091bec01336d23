// A repeat or a batched copy. In the first launch each block sums a tile of counts, learns by decoupled
// look-back where its units go, and does the first chunk of them. Small counts thus take a single pass. In
// the second launch the further chunks of all tiles are shared out, and each block stages its chunk's tile
// again.
#pragma once

#include <lanefold/algorithms/merge/expand/writes.hpp>
#include <lanefold/algorithms/merge/tagged_items.hpp>
#include <lanefold/collectives/look_back.hpp>

namespace lanefold::detail {

// As partition_point, with a probe by each lane. Every lane must call it.
template <class Predicate>
LANEFOLD_DEVICE int64 partition_point_in_warp(int64 first, int64 end, const Predicate& is_before) {
  while (first < end) {
    const int64 stride = divide_up<int64>(end - first, warp_lanes);
    const int64 probe = first + (lane_index() + 1) * stride - 1;
    first += count_bits(ballot(probe < end && is_before(probe))) * stride;
    end = smaller(end, first + stride - 1);
  }
  return first;
}

// `tiles` counts the items, and `size` is the call's count.
template <class Job>
LANEFOLD_DEVICE void expand_tile(const Job& job, const tiling& tiles, [[maybe_unused]] int64 size) {
  prefetch_ahead(job.counts, tiles, tile_of_warp(tiles));
  if constexpr (Job::has_size) prefetch(job.in, tile_of_warp(tiles).first, tile_of_warp(tiles).count);
  const expanded_tile<Job> tile(job, tiles);

  // Later tiles need not wait while this one maps its chunk.
  const tiling tree_tiles = tagged_items<int64>::after(border_records(tiles.tile_count), tiles);
  const look_back<int64> tree(tree_tiles, staged_items<int64>(tile.level_sums()));
  tree.publish_only(tile.units());
  int length = tile.units() > 0 ? tile.map_chunk(0) : 0;
  if (length > 0) stage_items(job, tile, length);
  const add_units add;
  const int64 before =
      tree.exchange(tile.units(), tiles.tree_levels, accumulating<int64, add_units>{add}).value;

  if (thread_index() == 0) {
    const tagged_items<int64> borders(tiles);
    borders.set(tile_index(tiles), before);
    if (tile.units() > length) borders.set(int64{tiles.tile_count} + 1, 0);
    if (is_last_tile(tiles)) borders.set(tiles.tile_count, add(before, tile.units()));
    if (Job::has_size && is_last_tile(tiles)) check_repeat_size(add(before, tile.units()), size);
  }
  if constexpr (Job::has_size) length = static_cast<int>(clamped<int64>(size - before, 0, length));
  if (length > 0) write_chunk(job, tile, before, length);
}

// All units are cut into slots as long as a chunk. A tile's further chunks each follow a whole one, so at
// most one begins in a slot, and it belongs to the tile that has the slot's first unit.
template <class Job>
LANEFOLD_DEVICE void expand_chunks(const Job& job, tiling tiles, [[maybe_unused]] int64 size) {
  const expansion_tile shape = expanded_tile<Job>::shape();
  const tagged_items<int64> borders(tiles);
  const int64 tile_count = divide_up<int64>(tiles.item_count, shape.items());
  const int64 all = borders.get(tile_count);
  // The first launch has reported a wrong size.
  if (!borders.is_set(tile_count + 1) || (Job::has_size && all != size)) return;

  const int64 chunk = shape.chunk_units();
  LANEFOLD_KEEP_ROLLED
  for (int64 slot = (int64{block_index()} + 1) * chunk; slot < all; slot += tiles.tile_count * chunk) {
    const int64 index =
        partition_point_in_warp(1, tile_count, [&](int64 border) { return borders.get(border) <= slot; }) - 1;
    const int64 before = borders.get(index);
    const int64 skipped = (slot - before + chunk - 1) & -chunk;
    if (skipped == 0 || before + skipped >= borders.get(index + 1)) continue;

    tiles.first_block = block_index() - static_cast<uint32>(index);
    const expanded_tile<Job> tile(job, tiles);
    const int length = tile.map_chunk(skipped);
    stage_items(job, tile, length);
    write_chunk(job, tile, before + skipped, length);
    sync_block();
  }
}

template <class Job>
LANEFOLD_DEVICE void expand(const Job& job, const tiling& tiles) {
  tiling of_items = tiles;
  of_items.item_count = job.items(tiles.item_count);
  wait_for_earlier_kernels();
  if (tiles.step == tiles_step) return expand_tile(job, of_items, tiles.item_count);
  expand_chunks(job, of_items, tiles.item_count);
}

template <class... Parts>
LANEFOLD_DEVICE void run_kernel(const repeat_job<Parts...>& job, const tiling& tiles) {
  expand(job, tiles);
}

template <class... Parts>
LANEFOLD_DEVICE void run_kernel(const batched_copy_job<Parts...>& job, const tiling& tiles) {
  expand(job, tiles);
}

}  // namespace lanefold::detail
