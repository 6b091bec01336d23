// Where an input only rearranges arrays, each array's part of a packet is copied straight to shared memory.
// That takes no registers, so all of a thread's rows are in flight at once.
#pragma once

#include <lanefold/iterators/layout.hpp>
#include <lanefold/iterators/record_view.hpp>
#include <lanefold/iterators/reverse.hpp>
#include <lanefold/iterators/shifted.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

// A thread's pieces of sixteen bytes. Those of the threads are interleaved, which avoids bank conflicts.
LANEFOLD_DEVICE uint8* later_piece(uint8* piece, int pieces) {
  return piece + pieces * block_threads() * widest_access;
}

// Where some rows of a thread's packet come from and go to.
struct piece_rows {
  int64 first;  // An index of the iterator.
  int64 step;
  int count;
  uint8* piece;  // Of the first row.
  int pieces_per_row;
};

// Where an iterator is of another kind, nothing is copied, and a packet is loaded when it is needed.
template <int Length, class Iterator>
struct no_pieces {
  static constexpr int count = 0;

  static LANEFOLD_DEVICE void copy(const Iterator& /*items*/, const piece_rows& /*rows*/) {}

  static LANEFOLD_DEVICE auto read(const Iterator& items, int64 first, uint8* /*piece*/) {
    return access::load(items, packet_rows<Length, 1>{first, {0}, false})[0];
  }
};

//   count                         is the number of pieces that a packet has
//   copy(iterator, rows)          starts the copies, which wait_for_copies completes
//   read(iterator, first, piece)  gives the packet of one row
template <int Length, class Iterator>
struct leaf_pieces : no_pieces<Length, Iterator> {};

template <int Length, class T>
concept fills_piece = Length * sizeof(T) == widest_access && !has_bools<plain<T>>;

template <int Length, class T>
struct array_pieces {
  static constexpr int count = 1;

  // If there is a `stride`, the rows' packets are contiguous and lie that far apart from `first` on.
  template <class Iterator>
  static LANEFOLD_DEVICE void copy_from(const T* first, const partial<int64>& stride, const Iterator& items,
                                        piece_rows rows) {
    const auto piece_of_row = [&](int row) { return later_piece(rows.piece, row * rows.pieces_per_row); };
    if (stride.exists && (address_of(first) | stride.value * sizeof(T)) % widest_access == 0) {
      LANEFOLD_KEEP_ROLLED
      for (int row = 0; row < rows.count; ++row, first += stride.value) {
        copy_async(piece_of_row(row), reinterpret_cast<const uint8*>(first));
      }
      return;
    }
    LANEFOLD_KEEP_ROLLED
    for (int row = 0; row < rows.count; ++row, rows.first += rows.step) {
      copy_through_registers(items, rows.first, piece_of_row(row));
    }
  }

  template <class Iterator>
  static LANEFOLD_DEVICE void copy_through_registers(const Iterator& items, int64 first, uint8* piece) {
    store_aligned(piece, to_raw(no_pieces<Length, Iterator>::read(items, first, piece)));
  }

  template <class Iterator>
  static LANEFOLD_DEVICE packet<T, Length> read(const Iterator& /*items*/, int64 /*first*/, uint8* piece) {
    return from_raw<packet<T, Length>>(load_aligned<widest_access, load_hint::normal>(piece));
  }
};

template <int Length, class T>
  requires fills_piece<Length, T>
struct leaf_pieces<Length, T*> : array_pieces<Length, plain<T>> {
  static LANEFOLD_DEVICE void copy(T* items, const piece_rows& rows) {
    leaf_pieces::copy_from(items + rows.first, {rows.step, true}, items, rows);
  }
};

template <int Length, class T, int Rank>
  requires fills_piece<Length, T>
struct leaf_pieces<Length, layout_iterator<T, Rank>> : array_pieces<Length, plain<T>> {
  static LANEFOLD_DEVICE void copy(const layout_iterator<T, Rank>& items, const piece_rows& rows) {
    const index_map<Rank>& map = access::map_of(items);
    const auto first = map.locate(access::start_of(items) + rows.first);
    partial<int64> stride = map.stride_between(first, rows.step, rows.count, Length);
    stride.exists &= Length == 1 || map.inner_stride() == 1;
    leaf_pieces::copy_from(access::base_of(items) + first.position, stride, items, rows);
  }
};

template <int Length, class Base>
  requires(fills_piece<Length, value_of<Base>> && (is_pointer<Base> || layout_rank<Base> > 0))
struct leaf_pieces<Length, shifted_iterator<Base>> : array_pieces<Length, value_of<Base>> {
  // All rows go together, unless an end of a run lies among them.
  static LANEFOLD_DEVICE void copy(const shifted_iterator<Base>& items, piece_rows rows) {
    const bool are_filled = items.has_items(rows.first, (rows.count - 1) * rows.step + Length);
    const int together = are_filled ? rows.count : 1;
    LANEFOLD_KEEP_ROLLED
    for (int row = 0; row < rows.count; row += together, rows.first += rows.step) {
      uint8* const piece = later_piece(rows.piece, row * rows.pieces_per_row);
      if (are_filled || items.has_items(rows.first, Length)) {
        const piece_rows from{items.source_of(rows.first), rows.step, together, piece, rows.pieces_per_row};
        leaf_pieces<Length, Base>::copy(access::base_of(items), from);
      } else {
        leaf_pieces::copy_through_registers(items, rows.first, piece);
      }
    }
  }
};

template <int Length, class Base>
struct leaf_pieces<Length, reverse_iterator<Base>> {
  using base = leaf_pieces<Length, Base>;
  static constexpr int count = base::count;

  // The last row goes first, so that the step stays positive.
  static LANEFOLD_DEVICE void copy(const reverse_iterator<Base>& items, const piece_rows& rows) {
    const int last = rows.count - 1;
    base::copy(items.base(), {-(rows.first + last * rows.step) - Length, rows.step, rows.count,
                              later_piece(rows.piece, last * rows.pieces_per_row), -rows.pieces_per_row});
  }

  static LANEFOLD_DEVICE auto read(const reverse_iterator<Base>& items, int64 first, uint8* piece) {
    const auto mirrored = base::read(items.base(), -first - Length, piece);
    return make_packet<value_of<Base>, Length>([&](int item) { return mirrored[Length - 1 - item]; });
  }
};

template <int Length, class Record, class Zip>
struct leaf_pieces<Length, record_view<Record, Zip>> {
  using base = leaf_pieces<Length, Zip>;
  static constexpr int count = base::count;

  static LANEFOLD_DEVICE void copy(const record_view<Record, Zip>& items, const piece_rows& rows) {
    base::copy(access::base_of(items), rows);
  }

  static LANEFOLD_DEVICE auto read(const record_view<Record, Zip>& items, int64 first, uint8* piece) {
    return convert_packet<Record>(base::read(access::base_of(items), first, piece));
  }
};

template <int Length, class... Parts>
struct leaf_pieces<Length, zip_iterator<Parts...>> {
  static constexpr int count = (leaf_pieces<Length, Parts>::count + ...);

  template <int I = 0>
  static LANEFOLD_DEVICE void copy(const zip_iterator<Parts...>& items, piece_rows rows) {
    part<I>::copy(get<I>(access::parts_of(items)), rows);
    rows.piece = later_piece(rows.piece, part<I>::count);
    if constexpr (I + 1 < sizeof...(Parts)) copy<I + 1>(items, rows);
  }

  // Reads one more part, until `earlier` holds them all.
  template <class... Packets>
  static LANEFOLD_DEVICE auto read(const zip_iterator<Parts...>& items, int64 first, uint8* piece,
                                   const Packets&... earlier) {
    if constexpr (sizeof...(Packets) < sizeof...(Parts)) {
      using next = part<sizeof...(Packets)>;
      const auto own = next::read(get<sizeof...(Packets)>(access::parts_of(items)), first, piece);
      return read(items, first, later_piece(piece, next::count), earlier..., own);
    } else {
      return make_packet<zip_value<Parts...>, Length>(
          [&](int item) { return detail::tuple_of(earlier[item]...); });
    }
  }

 private:
  template <int I>
  using part = leaf_pieces<Length, plain<field_type<I, tuple<Parts...>>>>;
};

}  // namespace lanefold::detail
