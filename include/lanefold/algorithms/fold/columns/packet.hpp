// One thread's packet of neighbouring columns, and its ways down them.
#pragma once

#include <lanefold/algorithms/fold/columns/leaves.hpp>
#include <lanefold/algorithms/fold/columns/place.hpp>
#include <lanefold/algorithms/fold/fold_kernel.hpp>

namespace lanefold::detail {

// The fold of the same rows in each column.
template <class T, int Length>
using column_sums = partial<packet<T, Length>>;

template <class T, int Length, class Combine>
LANEFOLD_DEVICE packet<T, Length> combine_each(const packet<T, Length>& left, const packet<T, Length>& right,
                                               const Combine& combine) {
  return make_packet<T, Length>([&](int column) { return combine(left[column], right[column]); });
}

template <class T, int Length, class Job>
class column_packet {
  using carried = carrier<T>;
  using in_type = decltype(Job::in);
  static constexpr bool stays_narrow = sizeof(value_of<in_type>) < sizeof(T);
  using staged = packet<conditional<stays_narrow, value_of<in_type>, carried>, Length>;
  static constexpr int piece_bytes = access_width(sizeof(staged));
  using leaves = leaf_pieces<Length, in_type>;
#ifndef SW_FLIGHT
#define SW_FLIGHT 128
#define SW_COPY 1
#endif
  static constexpr bool copies_leaves = SW_COPY && leaves::count * widest_access == sizeof(staged);
  static constexpr int rows_in_flight =
      clamped<int>(SW_FLIGHT / (Length * larger<int>(access::packets<in_type>().leaf_bytes, sizeof(T) / 4 + 1)), 1,
                   Length == 1 ? 16 : 8);

 public:
  using sums_type = column_sums<carried, Length>;

  LANEFOLD_DEVICE column_packet(const Job& job, int64 column, int64 item_count)
      : job_(job), width_(as_given(job.segments).width), column_(column), item_count_(item_count) {}

  // What the sums are before the first of these rows of a segment, if this thread can know it.
  [[nodiscard]] LANEFOLD_DEVICE sums_type start_of(const row_segment& segment, int64 row) const {
    sums_type sums;
    if constexpr (has_init<decltype(Job::init)>) {
      if (row != segment.rows.first) return sums;
      const auto init_at = [&](int column) { return segment_start<T>(job_.init, number_of(segment, column)).value; };
      sums = {make_packet<carried, Length>(init_at), true};
    }
    return sums;
  }

  LANEFOLD_DEVICE void append(sums_type& sums, const packet<carried, Length>& row) const {
    sums.value = sums.exists ? combine_each(sums.value, row, combiner<T>(job_.op)) : row;
    sums.exists = true;
  }

  LANEFOLD_DEVICE void fold_from_memory(index_range rows, sums_type& sums) const {
    for_each_row(rows, [&](int, const auto& items) { append(sums, widened(items)); });
  }

  // Each thread has slots of its own, so staging needs no barrier. Slot 0 gets the first row.
  LANEFOLD_DEVICE void stage(index_range rows) const {
    if constexpr (copies_leaves) {
      const auto count = static_cast<int>(rows.end - rows.first);
      int64 index = rows.first * width_ + column_;
      LANEFOLD_KEEP_ROLLED
      for (int slot = 0; slot < count; ++slot, index += width_) leaves::copy(job_.in, index, address_in(slot, 0));
      wait_for_copies();
    } else {
      for_each_row(rows, [&](int slot, const auto& items) {
        const raw<sizeof(staged)> bits = to_raw(narrowest(items));
        LANEFOLD_UNROLL
        for (int at = 0; at < int{sizeof(staged)}; at += piece_bytes) {
          store_aligned(address_in(slot, at), piece_of<piece_bytes>(bits, at));
        }
      });
    }
  }

  // Carries `sums` through staged rows, the first of which is in `slot`. A scan writes them out on the way.
  template <fold_kind Kind>
  LANEFOLD_DEVICE void fold_staged(index_range rows, int slot, sums_type& sums) const {
    const int end = slot + static_cast<int>(rows.end - rows.first);
    LANEFOLD_KEEP_ROLLED
    for (int64 index = rows.first * width_ + column_; slot < end; ++slot, index += width_) {
      const packet<carried, Length> before = sums.value;
      append(sums, staged_row(slot));
      if constexpr (Kind != fold_kind::reduce) store(index, Kind == fold_kind::exclusive_scan ? before : sums.value);
    }
  }

  LANEFOLD_DEVICE void store_results(const row_segment& segment, const sums_type& sums) const {
    store(segment.number * width_ + column_, sums.value);
  }

  LANEFOLD_DEVICE void store_totals(const row_segment& segment, const sums_type& sums) const {
    if constexpr (has_total<decltype(Job::total)>) {
      LANEFOLD_UNROLL
      for (int column = 0; column < Length; ++column) {
        store_result<T>(job_.total, sums.value[column], number_of(segment, column));
      }
    }
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE int64 number_of(const row_segment& segment, int column) const {
    const int64 columns = row_borders_of<in_kernel>(job_.segments, item_count_).segment_count * width_;
    return given_number<decltype(Job::segments)>(segment.number * width_ + column_ + column, columns);
  }

  // Calls visit(the row's place among `rows`, its items).
  template <class Visitor>
  LANEFOLD_DEVICE void for_each_row(index_range rows, const Visitor& visit) const {
    const auto count = static_cast<int>(rows.end - rows.first);
    LANEFOLD_KEEP_ROLLED
    for (int done = 0; done < count; done += rows_in_flight) {
      const auto loaded = load_rows((rows.first + done) * width_ + column_, count - done);
      LANEFOLD_UNROLL
      for (int row = 0; row < rows_in_flight; ++row) {
        if (done + row < count) visit(done + row, loaded[row]);
      }
    }
  }

  // A row past the end reads the first row again, which keeps branches out from between the loads.
  [[nodiscard]] LANEFOLD_DEVICE auto load_rows(int64 first, int count) const {
    if constexpr (Length == 1) {
      return make_batch<value_of<in_type>, 1, rows_in_flight>(
          [&](int row, int) { return access::load_item(job_.in, row < count ? first + row * width_ : first); });
    } else {
      packet_rows<Length, rows_in_flight> rows{first, {}, false};
      LANEFOLD_UNROLL
      for (int row = 0; row < rows_in_flight; ++row) rows.offsets[row] = row < count ? row * static_cast<int>(width_) : 0;
      return access::load(job_.in, rows);
    }
  }

  template <class Items>
  static LANEFOLD_DEVICE packet<carried, Length> widened(const Items& items) {
    return make_packet<carried, Length>([&](int column) { return carried_as<T>(items[column]); });
  }

  template <class Items>
  static LANEFOLD_DEVICE staged narrowest(const Items& items) {
    if constexpr (stays_narrow) {
      return items;
    } else {
      return widened(items);
    }
  }

  // The threads' pieces are interleaved, which avoids bank conflicts.
  static LANEFOLD_DEVICE uint8* address_in(int slot, int at) {
    return shared_memory() + (slot * int{sizeof(staged)} + at) * block_threads() + thread_index() * piece_bytes;
  }

  static LANEFOLD_DEVICE packet<carried, Length> staged_row(int slot) {
    if constexpr (copies_leaves) {
      return widened(leaves::read(address_in(slot, 0)));
    } else if constexpr (stays_narrow) {
      return widened(staged_in(slot));
    } else {
      return staged_in(slot);
    }
  }

  static LANEFOLD_DEVICE staged staged_in(int slot) {
    raw<sizeof(staged)> bits{};
    LANEFOLD_UNROLL
    for (int at = 0; at < int{sizeof(staged)}; at += piece_bytes) {
      place_piece(bits, at, load_aligned<piece_bytes, load_hint::normal>(address_in(slot, at)));
    }
    return from_raw<staged>(bits);
  }

  LANEFOLD_DEVICE void store(int64 index, const packet<carried, Length>& results) const {
    access::store(job_.out, index, detail::bit_cast<packet<T, Length>>(results));
  }

  const Job& job_;
  int64 width_;
  int64 column_;
  int64 item_count_;
};

}  // namespace lanefold::detail
