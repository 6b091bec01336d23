// Finds the heads of runs, their first items, among a warp's staged keys.
#pragma once

#include <lanefold/algorithms/framework/keys.hpp>
#include <lanefold/algorithms/select/packed_tile.hpp>

namespace lanefold::detail {

// Stages the keys as the tile's items, packs those of the heads, and gives their number. Each round calls
// pack_side(this lane's items, its heads, where those go), or pass_side(this lane's items) if no lane has
// a head. Every lane must call it.
template <class Tile, class Keys, class Equal, class Pack, class Pass>
LANEFOLD_DEVICE int pack_heads(const Tile& tile, const key_runs<Keys, Equal>& runs, const Pack& pack_side,
                               const Pass& pass_side) {
  using key = value_of<Keys>;
  const warp_tile& span = tile.span();
  tile.stage(runs.keys, tile.items());
  if (span.count == 0) return 0;
  const key key_before_tile = access::load_item(runs.keys, larger<int64>(span.first - 1, 0));
  finish_staging();

  int packed = 0;
  for_each_round<Tile::length>(span.count, [&](thread_items mine) {
    const packet<key, Tile::length> keys = tile.items().template load<Tile::length>(mine.first);
    // Packing can have replaced the last key of the round before only by itself.
    const key key_before = mine.first == 0 ? key_before_tile : tile.items().get(mine.first - 1);
    const bool begins_input = span.first == 0 && mine.first == 0;
    const uint32 heads = mark_where<Tile::length>(mine, [&](int item) {
      if (item == 0) return begins_input || !in_kernel::test(runs.equal, key_before, keys[0]);
      return !in_kernel::test(runs.equal, keys[item - 1], keys[item]);
    });
    if (ballot(heads != 0) == 0) return pass_side(mine);
    const int place = claim_places(heads, packed);
    pack_marked(keys, heads, tile.items(), place);
    pack_side(mine, heads, place);
  });
  return packed;
}

template <class Tile, class Runs, class Pack>
LANEFOLD_DEVICE int pack_heads(const Tile& tile, const Runs& runs, const Pack& pack_side) {
  return pack_heads(tile, runs, pack_side, [](thread_items) {});
}

}  // namespace lanefold::detail
