// What a block does with the `length` units of a chunk, which follow `first` others of the call.
#pragma once

#include <lanefold/algorithms/merge/expand/chunk.hpp>

namespace lanefold::detail {

// Packets are cut where the output is aligned.
template <class In, class Counts, class Out, class Tile>
LANEFOLD_DEVICE void write_chunk(const repeat_job<In, Counts, Out>& job, const Tile& tile, int64 first,
                                 int length) {
  using T = value_of<In>;
  constexpr int packet_length = smaller(access::packets<Out>().length, packet_length_of(sizeof(T)));
  constexpr int rows = sizeof(T) <= widest_access ? 4 : 1;
  const int head = smaller(items_before_packet<packet_length>(job.out, first), length);
  const int last = length - packet_length;
  const int stride = block_threads() * packet_length;
  LANEFOLD_KEEP_ROLLED
  for (int start = head + thread_index() * packet_length; start <= last; start += rows * stride) {
    // A row past the end loads the first row again, which keeps branches out from between the loads.
    const auto results = make_packet<packet<T, packet_length>, rows>([&](int row) {
      const int unit = start + row * stride;
      const auto items = tile.template items_from<packet_length>(unit <= last ? unit : start);
      return make_packet<T, packet_length>([&](int next) { return access::load_item(job.in, items[next]); });
    });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (start + row * stride <= last) access::store(job.out, first + start + row * stride, results[row]);
    }
  }

  if (packet_length == 1 || warp_index() > 0) return;
  if (const auto loose = static_cast<int>(loose_item_of_lane<packet_length>(head, length)); loose < length)
    access::store_item(job.out, first + loose, access::load_item(job.in, tile.place_of(loose).item));
}

// The items from `first` on that make one aligned packet of a range's destination. At its ends only some
// exist.
template <class Job>
struct range_packet {
  using item = value_of<typename Job::source>;
  static constexpr int length = Job::packet_length();

  typename Job::source source;
  typename Job::destination destination;
  int64 first;
  int64 range_count;

  template <class Tile>
  static LANEFOLD_DEVICE range_packet of_unit(const Job& job, const Tile& tile, int unit) {
    const unit_place place = tile.place_of(unit);
    const auto to = access::load_item(job.destinations, place.item);
    const int skew = (length - items_before_packet<length>(to, 0)) % length;
    return {access::load_item(job.sources, place.item), to, place.unit * length - skew,
            tile.count_of(place.item)};
  }

  [[nodiscard]] LANEFOLD_DEVICE bool has_margin(int items) const {
    return first >= items && range_count - first >= length + items;
  }

  [[nodiscard]] LANEFOLD_DEVICE packet<item, length> load_whole() const {
    return access::load(source, packet_rows<length, 1>{first, {0}, has_margin(margin_items)})[0];
  }

  LANEFOLD_DEVICE void copy_part() const {
    const auto begin = static_cast<int>(larger<int64>(-first, 0));
    const auto end = static_cast<int>(smaller<int64>(range_count - first, length));
    packet<item, length> items;
    LANEFOLD_UNROLL
    for (int next = 0; next < length; ++next) {
      if (next >= begin && next < end) items[next] = access::load_item(source, first + next);
    }
    LANEFOLD_UNROLL
    for (int next = 0; next < length; ++next) {
      if (next >= begin && next < end) access::store_item(destination, first + next, items[next]);
    }
  }

  LANEFOLD_DEVICE void copy() const {
    if (has_margin(0)) return access::store(destination, first, load_whole());
    copy_part();
  }
};

// A thread takes two packets at a time, whose loads overlap if both are whole.
template <class... Parts, class Tile>
LANEFOLD_DEVICE void write_chunk(const batched_copy_job<Parts...>& job, const Tile& tile, int64 /*first*/,
                                 int length) {
  using copied = range_packet<batched_copy_job<Parts...>>;
  LANEFOLD_KEEP_ROLLED
  for (int unit = thread_index(); unit < length; unit += 2 * block_threads()) {
    const bool has_second = unit + block_threads() < length;
    const copied one = copied::of_unit(job, tile, unit);
    const copied two = copied::of_unit(job, tile, has_second ? unit + block_threads() : unit);
    if (has_second && one.has_margin(0) && two.has_margin(0)) {
      const auto items_of_one = one.load_whole();
      const auto items_of_two = two.load_whole();
      access::store(one.destination, one.first, items_of_one);
      access::store(two.destination, two.first, items_of_two);
    } else {
      one.copy();
      if (has_second) two.copy();
    }
  }
}

}  // namespace lanefold::detail
