// A stable select, partition or unique, by single-pass stream compaction. Each warp stages its tile, packs
// the items of each part together, learns by decoupled look-back where they go, and writes them out.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/select/job.hpp>
#include <lanefold/algorithms/select/run_heads.hpp>
#include <lanefold/algorithms/select/shared_buffer.hpp>

namespace lanefold::detail {

template <class Job>
using tile_to_select =
    packed_tile<value_of<decltype(Job::in)>, flag_bytes<decltype(Job::chooser)>, part_sizes<Job::parts>>;

// Every lane must call it.
template <class Job>
LANEFOLD_DEVICE void stage_items_and_flags(const Job& job, const tile_to_select<Job>& tile) {
  tile.stage(job.in, tile.items());
  if constexpr (flag_bytes<decltype(job.chooser)> > 0)
    stage_tile<false>(job.chooser.flags, tile.span(), tile.template side<bool>());
  finish_staging();
}

// Marks those of a lane's items that go to Part, of those that no part before it has `taken`.
template <int Part, class Flags, class Tile, class Items>
LANEFOLD_DEVICE uint32 mark_part(const by_flags<Flags>& /*chooser*/, const Tile& tile, thread_items mine,
                                 const Items& /*items*/, uint32 /*taken*/) {
  const packet<uint8, Tile::length> flags =
      tile.template side<uint8>().template load<Tile::length>(mine.first);
  return mark_where<Tile::length>(mine, [&](int item) { return flags[item] != 0; });
}

template <int Part, class... Predicates, class Tile, class Items>
LANEFOLD_DEVICE uint32 mark_part(const by_predicates<Predicates...>& chooser, const Tile& /*tile*/,
                                 thread_items mine, const Items& items, uint32 taken) {
  return mark_where<Tile::length>(mine, [&](int item) {
    return !is_marked(taken, item) && in_kernel::test(get<Part>(chooser.predicates), items[item]);
  });
}

// Calls write(the sizes of the parts before this warp tile), and writes the final sizes. Every thread must
// call it.
template <class Job, class Tile, int Parts, class Write>
LANEFOLD_DEVICE void write_parts(const Job& job, const Tile& tile, const part_sizes<Parts>& mine,
                                 const Write& write) {
  const auto has_items = [](const part_sizes<Parts>& sizes) { return Parts > 1 || sizes.of[0] > 0; };
  const part_sizes<Parts> before = tile.total_before(mine, plus{}, has_items);
  write(before);

  if (!tile.is_last_thread()) return;
  const part_sizes<Parts> all = before + mine;
  for (int part = 0; part < Job::reported_counts; ++part)
    access::store_item(exact_output(job.counts), part, all.of[part]);
  check_parts_stay_apart(job, all);
}

template <class Job>
LANEFOLD_DEVICE void select_tile(const Job& job, const tiling& tiles) {
  constexpr int length = tile_to_select<Job>::length;
  const tile_to_select<Job> tile(tiles);
  stage_items_and_flags(job, tile);

  int kept = 0;
  for_each_round<length>(tile.span().count, [&](thread_items mine) {
    const auto items = tile.items().template load<length>(mine.first);
    const uint32 marks = mark_part<0>(job.chooser, tile, mine, items, 0);
    pack_marked(items, marks, tile.items(), claim_places(marks, kept));
  });
  write_parts(job, tile, part_sizes<1>{kept}, [&](const part_sizes<1>& before) {
    write_packed(tile.items(), kept, get<0>(job.outs), before.of[0]);
  });
}

// The sizes of a round's parts share a word, so that one scan serves them all.
inline constexpr int round_size_bits = 10;
static_assert(warp_lanes * round_length(1) < 1 << round_size_bits);

LANEFOLD_DEVICE int size_of_part(int sizes, int part) {
  return sizes >> (part * round_size_bits) & ((1 << round_size_bits) - 1);
}

// Puts the parts of one round one after the other, and gives their sizes. Every lane must call it.
template <class Job, int... Part>
LANEFOLD_DEVICE int partition_round(const Job& job, const tile_to_select<Job>& tile, thread_items mine,
                                    index_list<Part...>) {
  constexpr int length = tile_to_select<Job>::length;
  const auto items = tile.items().template load<length>(mine.first);
  uint32 marks[Job::parts];
  uint32& rest = marks[Job::parts - 1];
  marks[0] = mark_part<0>(job.chooser, tile, mine, items, 0);
  rest = all_marked(mine) - marks[0];
  if constexpr (Job::parts == 3) {
    marks[1] = mark_part<1>(job.chooser, tile, mine, items, marks[0]);
    rest -= marks[1];
  }

  const lane_sums sizes = sum_lanes(((count_bits(marks[Part]) << (Part * round_size_bits)) + ...));
  int start = mine.first - lane_index() * length;
  LANEFOLD_UNROLL
  for (int part = 0; part < Job::parts; ++part) {
    pack_marked(items, marks[part], tile.items(), start + size_of_part(sizes.before, part));
    start += size_of_part(sizes.total, part);
  }
  return sizes.total;
}

// Each round is partitioned by itself, so that a tile needs no more room than its items take.
template <class Job, int... Part>
LANEFOLD_DEVICE void partition_tile(const Job& job, const tiling& tiles, index_list<Part...> parts) {
  constexpr int length = tile_to_select<Job>::length;
  const tile_to_select<Job> tile(tiles);
  stage_items_and_flags(job, tile);

  int rounds = 0;
  int sizes_of_round = 0;  // Lane i keeps those of round i.
  int counts[Job::parts] = {};
  for_each_round<length>(tile.span().count, [&](thread_items mine) {
    const int sizes = partition_round(job, tile, mine, parts);
    if (lane_index() == rounds++) sizes_of_round = sizes;
    ((counts[Part] += size_of_part(sizes, Part)), ...);
  });

  write_parts(job, tile, part_sizes<Job::parts>{{counts[Part]...}}, [&](part_sizes<Job::parts> written) {
    int start = 0;
    const auto write_next = [&](const auto& out, int64& first, int count) {
      store_each(out.items, first, out.room_for(first, count),
                 [&](int index) { return tile.items().get(start + index); });
      first += count;
      start += count;
    };
    LANEFOLD_KEEP_ROLLED
    for (int round = 0; round < rounds; ++round) {
      const int sizes = detail::shuffle(sizes_of_round, round);
      (write_next(get<Part>(job.outs), written.of[Part], size_of_part(sizes, Part)), ...);
    }
  });
}

template <class Job>
LANEFOLD_DEVICE void unique_tile(const Job& job, const tiling& tiles) {
  const tile_to_select<Job> tile(tiles);
  const int kept = pack_heads(tile, job.chooser, [](thread_items, uint32, int) {});
  write_parts(job, tile, part_sizes<1>{kept}, [&](const part_sizes<1>& before) {
    write_packed(tile.items(), kept, get<0>(job.outs), before.of[0]);
  });
}

// Keys and values are staged apart, so that each array can move as plain bytes.
template <class Job>
LANEFOLD_DEVICE void unique_by_key_tile(const Job& job, const tiling& tiles) {
  const auto& in = get<1>(access::parts_of(job.in));
  using value = value_of<plain<decltype(in)>>;
  using tile_type = packed_tile<value_of<decltype(job.chooser.keys)>, sizeof(value), part_sizes<1>>;
  const tile_type tile(tiles);
  const staged_items<value> values = tile.template side<value>();
  tile.stage(in, values);

  const int kept = pack_heads(tile, job.chooser, [&](thread_items mine, uint32 heads, int place) {
    pack_marked(values.template load<tile_type::length>(mine.first), heads, values, place);
  });
  write_parts(job, tile, part_sizes<1>{kept}, [&](const part_sizes<1>& before) {
    const auto& outs = access::parts_of(get<0>(job.outs).items);
    const warp_tile results{before.of[0], get<0>(job.outs).room_for(before.of[0], kept), false};
    if (results.count == 0) return;
    store_tile(tile.items(), results, get<0>(outs));
    store_tile(values, results, get<1>(outs));
  });
}

template <class In, class Chooser, class Counts, class... Outs>
LANEFOLD_DEVICE void run_kernel(const select_job<In, Chooser, Counts, Outs...>& job, const tiling& tiles) {
  wait_for_earlier_kernels();
  if constexpr (sizeof...(Outs) > 1) {
    partition_tile(job, tiles, make_index_list<sizeof...(Outs)>{});
  } else if constexpr (is_unique_by_key<In, Chooser>) {
    unique_by_key_tile(job, tiles);
  } else if constexpr (requires { job.chooser.keys; }) {
    unique_tile(job, tiles);
  } else {
    select_tile(job, tiles);
  }
}

}  // namespace lanefold::detail
