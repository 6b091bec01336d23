// A stable select or partition in one pass. Each warp packs the items of each part into shared memory as it
// reads them, learns from the look-back tree where they go, and writes them out in whole packets.
#pragma once

#include <lanefold/algorithms/fold_kernel.hpp>
#include <lanefold/algorithms/select/job.hpp>

namespace lanefold::detail {

template <class Flags, class Items, int Length, int Rows>
LANEFOLD_DEVICE auto choose_parts(const by_flags<Flags>& chooser, const Items& /*items*/,
                                  const packet_rows<Length, Rows>& rows, int64 /*count*/) {
  const auto flags = access::load(chooser.flags, rows);
  return make_batch<int, Length, Rows>(
      [&](int row, int item) { return detail::convert<bool>(flags[row][item]) ? 0 : 1; });
}

template <class Keys, class Equal, class Items, int Length, int Rows>
LANEFOLD_DEVICE auto choose_parts(const key_runs<Keys, Equal>& runs, const Items& items,
                                  const packet_rows<Length, Rows>& rows, int64 count) {
  using flags = run_border_flags<run_border::first, Keys, Equal>;
  return choose_parts(by_flags<flags>{flags(runs, count)}, items, rows, count);
}

template <class... Predicates, class Items, int Length, int Rows>
LANEFOLD_DEVICE auto choose_parts(const by_predicates<Predicates...>& chooser, const Items& items,
                                  const packet_rows<Length, Rows>& /*rows*/, int64 /*count*/) {
  return make_batch<int, Length, Rows>(
      [&](int row, int item) { return chooser.template part_of<in_kernel>(items[row][item]); });
}

// Appends those of a row's items that belong to `part`, in order. Every lane must call it.
template <class T, int Length>
LANEFOLD_DEVICE void pack_row(const packet<T, Length>& items, const packet<int, Length>& parts, int part,
                              const parked_items<T>& packed, int& packed_count) {
  int mine = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) mine += parts[item] == part ? 1 : 0;

  // A ballot for each bit of the lanes' counts: unlike the steps of a scan, none waits for another.
  int place = packed_count;
  LANEFOLD_UNROLL
  for (int bit = 1; bit <= Length; bit *= 2) {
    const uint32 votes = ballot((mine & bit) != 0);
    place += count_earlier_lanes(votes) * bit;
    packed_count += count_bits(votes) * bit;
  }
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) {
    if (parts[item] == part) packed.set(place++, items[item]);
  }
}

// Gives the sizes of the parts before this warp's share, and writes the final ones.
template <class Job, int Parts>
LANEFOLD_DEVICE part_sizes<Parts> exchange_sizes(const Job& job, const part_sizes<Parts>& mine,
                                                 const tiling& tiles, const tile_memory& layout) {
  using sizes = part_sizes<Parts>;
  const plus add_sizes;
  const auto add = combiner<sizes>(add_sizes);
  const block_prefix<sizes> in_tile =
      block_scan(partial<sizes>{mine, lane_index() == 0}, block_warps(),
                 parked_items<sizes>(shared_memory() + layout.warp_totals()), add);
  const look_back<sizes> tree(tiles, parked_items<sizes>(shared_memory() + layout.level_totals()));
  const partial<sizes> earlier_tiles = tree.exchange(in_tile.total, tiles.tree_levels, add);

  if (is_last_tile(tiles) && thread_index() == 0) {
    const sizes all = add.append(earlier_tiles, in_tile.total).value;
    for (int part = 0; part < Job::reported_counts; ++part)
      access::store_item(job.counts, part, all.of[part]);
  }
  const partial<sizes> before = add.join(earlier_tiles, in_tile.before);
  return detail::shuffle(before.exists ? before.value : sizes{}, 0);
}

template <class T, class Out>
LANEFOLD_DEVICE void write_part(const parked_items<T>& packed, int count, const bounded_output<Out>& out,
                                int64 first) {
  if (const int room = out.room_for(first, count); room > 0) unpark(packed, {first, room, false}, out.items);
}

template <class Job, int... Part>
LANEFOLD_DEVICE void select_share(const Job& job, const tiling& tiles, index_list<Part...>) {
  using In = decltype(job.in);
  using T = value_of<In>;
  constexpr int length = select_packet_length(sizeof(T), access::packets<In>().length);
  const tile_memory layout{Job::parts * sizeof(T), tiles.items_per_thread, block_warps(),
                           sizeof(part_sizes<Job::parts>)};
  const auto packed = [&](int part) {
    const int part_bytes = warp_lanes * tiles.items_per_thread * static_cast<int>(sizeof(T));
    return parked_items<T>(shared_memory() + layout.parked_by_warp(warp_index()) + part * part_bytes);
  };
  const warp_share share = share_of_warp(tiles);

  wait_for_earlier_kernels();
  prefetch_ahead(job.in, tiles, share);
  int counts[Job::parts] = {};
  for_each_row<length, rows_in_flight<In>(length)>(share, [&](const auto& rows, const auto& is_real) {
    const auto items = access::load(job.in, rows);
    const auto parts = choose_parts(job.chooser, items, rows, tiles.item_count);
    LANEFOLD_UNROLL
    for (int row = 0; row < static_cast<int>(sizeof is_real); ++row) {
      constexpr int no_part = -1;
      (pack_row(items[row], parts[row], is_real[row] ? Part : no_part, packed(Part), counts[Part]), ...);
    }
  });

  const auto before = exchange_sizes(job, part_sizes<Job::parts>{{counts[Part]...}}, tiles, layout);
  (write_part(packed(Part), counts[Part], get<Part>(job.outs), before.of[Part]), ...);
}

template <class... Parts>
LANEFOLD_DEVICE void run_kernel(const select_job<Parts...>& job, const tiling& tiles) {
  select_share(job, tiles, make_index_list<select_job<Parts...>::parts>{});
}

}  // namespace lanefold::detail
