// Moves packets through a layout, with the widest accesses that each one's place allows.
#pragma once

#include <lanefold/iterators/index_map.hpp>
#include <lanefold/simt/packets.hpp>

namespace lanefold::detail {

template <int Length, class T, int Rank>
struct layout_packets {
  using cursor = layout_cursor<Rank>;

  static constexpr int item_bytes = sizeof(T);
  static constexpr int bytes = Length * item_bytes;
  static constexpr int width = access_width(bytes);
  static constexpr int item_width = access_width(alignof(T));
  // Misaligned narrow items come in words. Wider loads would need twice the registers to be shifted in.
  static constexpr int word_bytes = 4;
  static constexpr bool gains_by_shifting = item_width < word_bytes && width >= word_bytes;
  static constexpr int margin = divide_up(int{word_bytes}, int{item_bytes});

  const T* items;
  const index_map<Rank>& map;

  template <int Rows>
  [[nodiscard]] LANEFOLD_DEVICE batch<T, Length, Rows> load(const packet<cursor, Rows>& starts) const {
    bool are_whole = true;
    uint64 address_bits = 0;
    LANEFOLD_UNROLL
    for (int row = 0; row < Rows; ++row) {
      are_whole &= starts[row].run() >= Length;
      address_bits |= address_of(address(starts[row]));
    }

    // The branch is around all rows, and only loads, so that no load waits for another.
    raw<bytes> loaded[Rows];
    const auto load_rows = [&](auto load_row) {
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row) loaded[row] = load_row(starts[row]);
    };
    if (Length == 1 || (are_whole && map.inner_stride() == 0)) {
      load_rows([&](const cursor& at) { return load_repeated(at); });
    } else if (are_whole && map.inner_stride() == 1 && address_bits % width == 0) {
      load_rows([&](const cursor& at) { return load_raw<bytes, width, load_hint::normal>(address(at)); });
    } else if (are_whole && !gains_by_shifting) {
      load_rows([&](const cursor& at) { return load_within_row(at); });
    } else {
      // All rows come in words where most can. The few that could not are then read again.
      const bool takes_words =
          gains_by_shifting && map.inner_stride() == 1 && map.inner_extent() >= 4 * Length;
      if constexpr (gains_by_shifting) {
        if (takes_words) load_rows([&](const cursor& at) { return load_words(at); });
      }
      LANEFOLD_UNROLL
      for (int row = 0; row < Rows; ++row) {
        if (!takes_words || !lies_in_words(starts[row])) loaded[row] = load_items(starts[row]);
      }
    }

    batch<T, Length, Rows> packets;
    LANEFOLD_UNROLL
    for (int row = 0; row < Rows; ++row) detail::copy_bytes(packets[row].items, loaded[row].words, bytes);
    if constexpr (has_bools<T>) {
      LANEFOLD_UNROLL
      for (int item = 0; item < Rows * Length; ++item) normalise_bools(packets[item / Length][item % Length]);
    }
    return packets;
  }

  LANEFOLD_DEVICE void store(cursor at, const packet<T, Length>& values) const {
    if (Length > 1 && (at.run() < Length || map.inner_stride() != 1)) {
      LANEFOLD_UNROLL
      for (int item = 0; item < Length; ++item) {
        store_raw<item_width>(const_cast<uint8*>(address(at)), to_raw(values[item]));
        map.step(at);
      }
    } else {
      store_contiguous(const_cast<uint8*>(address(at)), values);
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE const uint8* address(const cursor& at) const {
    return reinterpret_cast<const uint8*>(items + at.position);
  }

  // The words around the packet must lie within the layout's span, and so within its allocation.
  [[nodiscard]] LANEFOLD_DEVICE bool lies_in_words(const cursor& at) const {
    return at.run() >= Length && at.position >= map.bounds.lowest + margin &&
           at.position <= map.bounds.highest - margin - Length;
  }

  // For a packet that does not lie in words, it reads some that are safe to read.
  [[nodiscard]] LANEFOLD_DEVICE raw<bytes> load_words(const cursor& at) const {
    const T* const first = items + (lies_in_words(at) ? at.position : map.bounds.lowest + margin);
    const auto skew = static_cast<int>(address_of(first) % word_bytes);
    return load_shifted<bytes, word_bytes, load_hint::normal>(reinterpret_cast<const uint8*>(first), skew);
  }

  [[nodiscard]] LANEFOLD_DEVICE raw<bytes> load_repeated(const cursor& at) const {
    raw<bytes> bits{};
    LANEFOLD_UNROLL
    for (int part = 0; part < item_bytes; part += item_width) {
      const auto piece = load_aligned<item_width, load_hint::normal>(address(at) + part);
      LANEFOLD_UNROLL
      for (int item = 0; item < Length; ++item) place_piece(bits, item * item_bytes + part, piece);
    }
    return bits;
  }

  [[nodiscard]] LANEFOLD_DEVICE raw<bytes> load_within_row(const cursor& at) const {
    raw<bytes> bits{};
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) {
      const uint8* const first = address(at) + item * map.inner_stride() * item_bytes;
      LANEFOLD_UNROLL
      for (int part = 0; part < item_bytes; part += item_width) {
        place_piece(bits, item * item_bytes + part,
                    load_aligned<item_width, load_hint::normal>(first + part));
      }
    }
    return bits;
  }

  // This serves any stride, and packets that go on in the next row.
  [[nodiscard]] LANEFOLD_DEVICE raw<bytes> load_items(cursor at) const {
    if constexpr (item_bytes >= word_bytes || word_bytes % item_bytes != 0 || bytes <= word_bytes) {
      return walk<Length>(at);
    } else {
      // Unrolled, the addresses of so many narrow items would set the whole kernel's need for registers.
      raw<bytes> bits{};
      LANEFOLD_KEEP_ROLLED
      for (int filled = 0; filled < bits.word_count; ++filled) {
        LANEFOLD_UNROLL
        for (int word = 1; word < bits.word_count; ++word) bits.words[word - 1] = bits.words[word];
        bits.words[bits.word_count - 1] = walk<word_bytes / item_bytes>(at).words[0];
      }
      return bits;
    }
  }

  // Loads the next items one by one, and moves the cursor past them.
  template <int Items>
  [[nodiscard]] LANEFOLD_DEVICE raw<Items * item_bytes> walk(cursor& at) const {
    raw<Items * item_bytes> bits{};
    LANEFOLD_UNROLL
    for (int item = 0; item < Items; ++item) {
      LANEFOLD_UNROLL
      for (int part = 0; part < item_bytes; part += item_width) {
        const auto piece = load_aligned<item_width, load_hint::normal>(address(at) + part);
        place_piece(bits, item * item_bytes + part, piece);
      }
      map.step(at);
    }
    return bits;
  }

  static LANEFOLD_DEVICE void store_contiguous(uint8* first, const packet<T, Length>& values) {
    if constexpr (width > item_width) {
      if (address_of(first) % width != 0) return store_misaligned<width>(first, values);
    }
    store_raw<width>(first, to_raw(values));
  }

  // Each store is a trip to the L2 cache, so this takes the widest pieces that the address allows: half a
  // piece at either end, and whole ones between them.
  template <int Width>
  static LANEFOLD_DEVICE void store_misaligned(uint8* first, const packet<T, Length>& values) {
    constexpr int half = Width / 2;
    if constexpr (half > item_width) {
      if (address_of(first) % half != 0) return store_misaligned<half>(first, values);
    }
    const raw<bytes> bits = to_raw(values);
    store_global(first, piece_at<half>(bits, 0));
    LANEFOLD_UNROLL
    for (int at = half; at < bytes - half; at += Width) store_global(first + at, piece_at<Width>(bits, at));
    store_global(first + bytes - half, piece_at<half>(bits, bytes - half));
  }

  // Unlike piece_of, this takes a piece that lies across words.
  template <int Width>
  static LANEFOLD_DEVICE raw<Width> piece_at(const raw<bytes>& bits, int at) {
    raw<Width> piece = piece_of<Width>(bits, at);
    if (Width <= word_bytes && at % word_bytes + Width > word_bytes) {
      piece.words[0] = funnel_shift(bits.words[at / 4], bits.words[at / 4 + 1], at % 4 * 8);
    }
    return piece;
  }
};

}  // namespace lanefold::detail
