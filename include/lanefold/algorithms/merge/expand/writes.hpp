// What a block does with the `length` units of a chunk, which follow `first` others of the call.
#pragma once

#include <lanefold/algorithms/merge/expand/chunk.hpp>

namespace lanefold::detail {

// Loads the listed items of some ranks.
template <int Length, class In, class Tile>
LANEFOLD_DEVICE packet<value_of<In>, Length> load_listed(const In& in, const Tile& tile,
                                                         const packet<int, Length>& ranks) {
  packet_rows<1, Length> rows = tile.items_of(ranks);
  In base = in;
  // Left alone, the compiler would add the origin to a pointer again for every item.
  if constexpr (is_pointer<In>) {
    base = computed_once(in + rows.origin);
    rows.origin = 0;
  }
  const auto items = access::load(base, rows);
  return make_packet<value_of<In>, Length>([&](int next) { return items[next][0]; });
}

// A repeat stages the items of a chunk where they fit, so that no store has to wait for a load from memory.
template <class Job>
inline constexpr bool stages_items =
    Job::has_size && Job::unit_bytes <= sizeof(value_of<decltype(Job::counts)>);

// This follows the mapping of a chunk that has units. Every thread must call it.
template <class Job>
LANEFOLD_DEVICE void stage_items(const Job&, const expanded_tile<Job>&, int /*length*/) {}

template <class Job>
  requires stages_items<Job>
LANEFOLD_DEVICE void stage_items(const Job& job, const expanded_tile<Job>& tile, int length) {
  constexpr int rows = 10;
  const auto staged = tile.template in_place_of_counts<value_of<decltype(job.in)>>();
  const int last = tile.rank_of(length - 1);
  LANEFOLD_KEEP_ROLLED
  for (int start = tile.rank_of(0) + thread_index(); start <= last; start += rows * block_threads()) {
    // A row past the end takes the last item again, which keeps branches out from between the loads.
    const auto ranks =
        make_packet<int, rows>([&](int row) { return smaller(start + row * block_threads(), last); });
    const auto items = load_listed(job.in, tile, ranks);
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) staged.set(ranks[row], items[row]);
  }
}

// The items of Length consecutive units.
template <int Length, class Job>
LANEFOLD_DEVICE auto repeated_items(const Job& job, const expanded_tile<Job>& tile, int unit) {
  using T = value_of<decltype(job.in)>;
  const packet<int, Length> ranks = tile.template ranks_from<Length>(unit);
  if constexpr (stages_items<Job>) {
    const staged_items<T> staged = tile.template in_place_of_counts<T>();
    return make_packet<T, Length>([&](int next) { return staged.get(ranks[next]); });
  } else {
    return load_listed(job.in, tile, ranks);
  }
}

// Packets are cut where the output is aligned. Every thread must call it.
template <class In, class Counts, class Out, class Tile>
LANEFOLD_DEVICE void write_chunk(const repeat_job<In, Counts, Out>& job, const Tile& tile, int64 first,
                                 int length) {
  using T = value_of<In>;
  constexpr int packet_length = smaller(access::packets<Out>().length, packet_length_of(sizeof(T)));
  constexpr bool is_staged = stages_items<repeat_job<In, Counts, Out>>;
  // Where loads go to memory, so many rows let a tile whose counts are one take a single turn.
  constexpr bool takes_one_row = is_staged || sizeof(T) > widest_access;
  constexpr int rows = takes_one_row ? 1 : clamped(counts_per_thread(4) / packet_length, 1, 5);
  // The barrier comes only now, so that the look-back has not waited for the staged items.
  if constexpr (is_staged) sync_block();
  const int head = smaller(items_before_packet<packet_length>(job.out, first), length);
  const int last = length - packet_length;
  const int stride = block_threads() * packet_length;
  LANEFOLD_KEEP_ROLLED
  for (int start = head + thread_index() * packet_length; start <= last; start += rows * stride) {
    // A row past the end loads the first row again, which keeps branches out from between the loads.
    const auto results = make_packet<packet<T, packet_length>, rows>([&](int row) {
      const int unit = start + row * stride;
      return repeated_items<packet_length>(job, tile, unit <= last ? unit : start);
    });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (start + row * stride <= last) access::store(job.out, first + start + row * stride, results[row]);
    }
  }

  if (packet_length == 1 || warp_index() > 0) return;
  if (const auto loose = static_cast<int>(loose_item_of_lane<packet_length>(head, length)); loose < length)
    access::store_item(job.out, first + loose, repeated_items<1>(job, tile, loose)[0]);
}

// Copies those of the Length items from `first` on that lie within a range of `count`.
template <int Length, class Source, class Destination>
LANEFOLD_DEVICE void copy_packet(const Source& source, const Destination& destination, int64 first,
                                 int64 count) {
  if (first >= 0 && count - first >= Length) {
    const bool has_margin = first >= margin_items && count - first >= Length + margin_items;
    return access::store(destination, first,
                         access::load(source, packet_rows<Length, 1>{first, {0}, has_margin})[0]);
  }
  const auto begin = static_cast<int>(larger<int64>(-first, 0));
  const auto end = static_cast<int>(smaller<int64>(count - first, Length));
  packet<value_of<Source>, Length> items;
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) {
    if (item >= begin && item < end) items[item] = access::load_item(source, first + item);
  }
  LANEFOLD_UNROLL
  for (int item = 0; item < Length; ++item) {
    if (item >= begin && item < end) access::store_item(destination, first + item, items[item]);
  }
}

template <class... Parts, class Tile>
LANEFOLD_DEVICE void write_chunk(const batched_copy_job<Parts...>& job, const Tile& tile, int64 /*first*/,
                                 int length) {
  constexpr int packet_length = batched_copy_job<Parts...>::packet_length();
  LANEFOLD_KEEP_ROLLED
  for (int unit = thread_index(); unit < length; unit += block_threads()) {
    const unit_place place = tile.place_of(unit);
    const auto destination = access::load_item(job.destinations, place.item);
    const int skew = -items_before_packet<packet_length>(destination, 0) & (packet_length - 1);
    copy_packet<packet_length>(access::load_item(job.sources, place.item), destination,
                               place.unit * packet_length - skew, place.count);
  }
}

}  // namespace lanefold::detail
