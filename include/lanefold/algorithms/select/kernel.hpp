// A stable select or partition, by single-pass stream compaction. Each warp stages its tile, packs the items
// of each part together, learns by decoupled look-back where they go, and writes them out in whole packets.
#pragma once

#include <lanefold/algorithms/fold/fold_kernel.hpp>
#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/select/job.hpp>
#include <lanefold/algorithms/select/shared_buffer.hpp>

namespace lanefold::detail {

// A warp's shared memory has room for its whole tile in each part, and for its flags. The tile is staged
// where the first part is packed, since no item moves up.
template <class T, int Parts>
struct select_storage {
  uint8* memory;
  int part_bytes;

  [[nodiscard]] LANEFOLD_DEVICE staged_items<T> part(int number) const {
    return staged_items<T>(memory + number * part_bytes);
  }
  [[nodiscard]] LANEFOLD_DEVICE staged_items<bool> flags() const {
    return staged_items<bool>(memory + Parts * part_bytes);
  }
};

template <class Flags>
LANEFOLD_DEVICE const Flags& flags_of(const by_flags<Flags>& chooser, int64 /*count*/) {
  return chooser.flags;
}

template <class Keys, class Equal>
LANEFOLD_DEVICE auto flags_of(const key_runs<Keys, Equal>& runs, int64 count) {
  return run_border_flags<run_border::first, Keys, Equal>(runs, count);
}

template <class Chooser, class T, int Length>
LANEFOLD_DEVICE packet<int, Length> choose_parts(const Chooser& chooser, const packet<T, Length>& items,
                                                 const staged_items<bool>& flags, int offset) {
  if constexpr (stages_flags<Chooser>) {
    const packet<bool, Length> is_set = flags.load<Length>(offset);
    return make_packet<int, Length>([&](int item) { return is_set[item] ? 0 : 1; });
  } else {
    return make_packet<int, Length>(
        [&](int item) { return chooser.template part_of<in_kernel>(items[item]); });
  }
}

// Appends those of a row's items that belong to `part`, in order. Every lane must call it.
template <class T, int Length>
LANEFOLD_DEVICE void pack_row(const packet<T, Length>& items, const packet<int, Length>& parts, int part,
                              const staged_items<T>& packed, int& packed_count) {
  int mine = 0;
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) mine += parts[item] == part ? 1 : 0;

  // Each bit of the lanes' counts gets a ballot. Unlike the steps of a scan, no ballot waits for another.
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

// Packs the staged items from `first` up to `end`, a row of packets at a time. Every lane must call it.
template <int Length, class Chooser, class T, int Parts>
LANEFOLD_DEVICE void pack_rows(const Chooser& chooser, const select_storage<T, Parts>& storage, int first,
                               int end, int (&counts)[Parts]) {
  LANEFOLD_KEEP_ROLLED
  for (int row = first; row < end; row += warp_lanes * Length) {
    // A lane past the end reads the row's first packet again, and gives it to no part.
    constexpr int no_part = -1;
    const bool is_real = row + lane_index() * Length < end;
    const int offset = is_real ? row + lane_index() * Length : row;
    const packet<T, Length> items = storage.part(0).template load<Length>(offset);
    const packet<int, Length> parts = choose_parts(chooser, items, storage.flags(), offset);
    sync_warp();
    LANEFOLD_UNROLL
    for (int part = 0; part < Parts; ++part)
      pack_row(items, parts, is_real ? part : no_part, storage.part(part), counts[part]);
  }
}

// Gives the sizes of the parts before this warp tile, and writes the final ones.
template <class Job, int Parts>
LANEFOLD_DEVICE part_sizes<Parts> exchange_sizes(const Job& job, const part_sizes<Parts>& mine,
                                                 const tiling& tiles, const tile_memory& layout) {
  using sizes = part_sizes<Parts>;
  const plus add_sizes;
  const auto add = combiner<sizes>(add_sizes);
  const block_prefix<sizes> in_tile =
      block_scan(partial<sizes>{mine, lane_index() == 0}, block_warps(),
                 staged_items<sizes>(shared_memory() + layout.warp_totals()), add);
  const look_back<sizes> tree(tiles, staged_items<sizes>(shared_memory() + layout.level_totals()));
  const partial<sizes> earlier_tiles = tree.exchange(in_tile.total, tiles.tree_levels, add);

  if (is_last_tile(tiles) && thread_index() == 0) {
    const sizes all = add.append(earlier_tiles, in_tile.total).value;
    for (int part = 0; part < Job::reported_counts; ++part)
      access::store_item(exact_output(job.counts), part, all.of[part]);
  }
  const partial<sizes> before = add.join(earlier_tiles, in_tile.before);
  return detail::shuffle(before.exists ? before.value : sizes{}, 0);
}

template <class T, class Out>
LANEFOLD_DEVICE void write_part(const staged_items<T>& packed, int count, const bounded_output<Out>& out,
                                int64 first) {
  if (const int room = out.room_for(first, count); room > 0)
    store_tile(packed, {first, room, false}, out.items);
}

template <class Job, int... Part>
LANEFOLD_DEVICE void select_tile(const Job& job, const tiling& tiles, index_list<Part...>) {
  using T = value_of<decltype(job.in)>;
  constexpr bool has_flags = stages_flags<decltype(job.chooser)>;
  const tile_memory layout{select_staged_bytes(sizeof(T), Job::parts, has_flags), tiles.items_per_thread,
                           block_warps(), sizeof(part_sizes<Job::parts>)};
  const select_storage<T, Job::parts> storage{
      shared_memory() + layout.staged_by_warp(warp_index()),
      warp_lanes * tiles.items_per_thread * static_cast<int>(sizeof(T))};
  const warp_tile warp_items = tile_of_warp(tiles);

  wait_for_earlier_kernels();
  if constexpr (gains_from_prefetch<T, decltype(job.in)>) prefetch_ahead(job.in, tiles, warp_items);
  stage_tile<false>(job.in, warp_items, storage.part(0));
  if constexpr (has_flags)
    stage_tile<false>(flags_of(job.chooser, tiles.item_count), warp_items, storage.flags());
  finish_staging();

  constexpr int length = packet_length_of(sizeof(T));
  const int whole_items = warp_items.count / length * length;
  int counts[Job::parts] = {};
  pack_rows<length>(job.chooser, storage, 0, whole_items, counts);
  if constexpr (length > 1) pack_rows<1>(job.chooser, storage, whole_items, warp_items.count, counts);

  const part_sizes<Job::parts> mine{{counts[Part]...}};
  const auto before = exchange_sizes(job, mine, tiles, layout);
  (write_part(storage.part(Part), counts[Part], get<Part>(job.outs), before.of[Part]), ...);
  // The check comes last, where it takes no registers from the rest.
  if (is_last_tile(tiles) && thread_index() == block_threads() - 1)
    check_parts_stay_apart(job, before + mine);
}

template <class... Parts>
LANEFOLD_DEVICE void run_kernel(const select_job<Parts...>& job, const tiling& tiles) {
  select_tile(job, tiles, make_index_list<select_job<Parts...>::parts>{});
}

}  // namespace lanefold::detail
