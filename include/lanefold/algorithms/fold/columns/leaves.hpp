// Where an input only rearranges arrays, each array's part of a packet is copied straight to shared memory.
// That takes no registers, so all of a thread's rows are in flight at once.
#pragma once

#include <lanefold/iterators/layout.hpp>
#include <lanefold/iterators/record_view.hpp>
#include <lanefold/iterators/reverse.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

// A thread's pieces of sixteen bytes. Those of the threads are interleaved, which avoids bank conflicts.
LANEFOLD_DEVICE uint8* later_piece(uint8* piece, int pieces) { return piece + pieces * block_threads() * widest_access; }

// `count` is the number of pieces that a packet has, or zero if the iterator is of another kind. The others have:
//   copy(iterator, index, piece)   starts the copies of a packet, which wait_for_copies completes
//   read(piece)                    gives that packet
template <int Length, class Iterator>
struct leaf_pieces {
  static constexpr int count = 0;
};

template <int Length, class T>
struct array_pieces {
  static constexpr int count = Length * sizeof(T) == widest_access && !has_bools<T> ? 1 : 0;

  template <class Iterator>
  static LANEFOLD_DEVICE void copy_from(const T* address, bool is_contiguous, const Iterator& items, int64 index, uint8* piece) {
    if (is_contiguous && address_of(address) % widest_access == 0) {
      copy_async(piece, reinterpret_cast<const uint8*>(address));
    } else {
      store_aligned(piece, to_raw(access::load(items, packet_rows<Length, 1>{index, {0}, false})[0]));
    }
  }

  static LANEFOLD_DEVICE packet<T, Length> read(uint8* piece) {
    return from_raw<packet<T, Length>>(load_aligned<widest_access, load_hint::normal>(piece));
  }
};

template <int Length, class T>
struct leaf_pieces<Length, T*> : array_pieces<Length, plain<T>> {
  static LANEFOLD_DEVICE void copy(T* items, int64 index, uint8* piece) {
    leaf_pieces::copy_from(items + index, true, items, index, piece);
  }
};

template <int Length, class T, int Rank>
struct leaf_pieces<Length, layout_iterator<T, Rank>> : array_pieces<Length, plain<T>> {
  static LANEFOLD_DEVICE void copy(const layout_iterator<T, Rank>& items, int64 index, uint8* piece) {
    leaf_pieces::copy_from(access::base_of(items) + access::position(items, index),
                           access::is_contiguous<Length>(items, index), items, index, piece);
  }
};

template <int Length, class Base>
struct leaf_pieces<Length, reverse_iterator<Base>> {
  using base = leaf_pieces<Length, Base>;
  static constexpr int count = base::count;

  static LANEFOLD_DEVICE void copy(const reverse_iterator<Base>& items, int64 index, uint8* piece) {
    base::copy(items.base(), -index - Length, piece);
  }

  static LANEFOLD_DEVICE auto read(uint8* piece) {
    const auto mirrored = base::read(piece);
    return make_packet<value_of<Base>, Length>([&](int item) { return mirrored[Length - 1 - item]; });
  }
};

template <int Length, class Record, class Zip>
struct leaf_pieces<Length, record_view<Record, Zip>> {
  using base = leaf_pieces<Length, Zip>;
  static constexpr int count = base::count;

  static LANEFOLD_DEVICE void copy(const record_view<Record, Zip>& items, int64 index, uint8* piece) {
    base::copy(access::base_of(items), index, piece);
  }

  static LANEFOLD_DEVICE auto read(uint8* piece) { return convert_packet<Record>(base::read(piece)); }
};

template <int Length, class... Parts>
struct leaf_pieces<Length, zip_iterator<Parts...>> {
  static constexpr int count = ((leaf_pieces<Length, Parts>::count > 0) && ...) ? (leaf_pieces<Length, Parts>::count + ...) : 0;

  template <int I = 0>
  static LANEFOLD_DEVICE void copy(const zip_iterator<Parts...>& items, int64 index, uint8* piece) {
    part<I>::copy(get<I>(access::parts_of(items)), index, piece);
    if constexpr (I + 1 < sizeof...(Parts)) copy<I + 1>(items, index, later_piece(piece, part<I>::count));
  }

  // Reads one more part, until `earlier` holds them all.
  template <class... Packets>
  static LANEFOLD_DEVICE auto read(uint8* piece, const Packets&... earlier) {
    if constexpr (sizeof...(Packets) < sizeof...(Parts)) {
      using next = part<sizeof...(Packets)>;
      return read(later_piece(piece, next::count), earlier..., next::read(piece));
    } else {
      return make_packet<zip_value<Parts...>, Length>([&](int item) { return detail::tuple_of(earlier[item]...); });
    }
  }

 private:
  template <int I>
  using part = leaf_pieces<Length, plain<field_type<I, tuple<Parts...>>>>;
};

}  // namespace lanefold::detail
