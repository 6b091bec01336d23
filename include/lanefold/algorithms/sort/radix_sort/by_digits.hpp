// Orders any tile, by a stable pass for each digit that varies, from the lowest up. The last passes bring
// each segment's items together again.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/tile_order.hpp>
#include <lanefold/collectives/block_rank.hpp>

namespace lanefold::detail {

template <class Key, int Rows, class Segments>
class digit_sorter {
  using word = radix_word<Key>;

 public:
  LANEFOLD_DEVICE digit_sorter(const staged_tile<Key, Rows>& tile, const radix_order& order,
                               const Segments& segments)
      : tile_(tile), order_(order), segments_(segments) {}

  // The words are the positions, in their order. Every thread must call it.
  LANEFOLD_DEVICE void sort() const {
    constexpr int key_words = key_word<Key>::count;
    bool has_moved = false;
    // One loop serves the keys' words and then the segments, since a pass is much code.
    LANEFOLD_KEEP_ROLLED
    for (int index = 0; index < key_words + (has_moved && segments_.are_several() ? 1 : 0); ++index) {
      const key_word<Key> word_of(order_, index);
      const auto bits_of = [&](uint32 position) -> word {
        return index < key_words ? word_of(tile_.key_of(position)) : segments_.around(position).first;
      };
      LANEFOLD_KEEP_ROLLED
      for (word left = varying_bits(bits_of); left != 0;) {
        const int shift = bit_width(left & (~left + 1)) - 1;
        sort_by(
            [&](uint32 position) { return static_cast<uint32>(bits_of(position) >> shift) % digit_values; });
        left &= ~key_word<Key>::bits_below(shift + digit_bits);
        has_moved = true;
      }
    }
  }

 private:
  template <class Bits>
  [[nodiscard]] LANEFOLD_DEVICE word varying_bits(const Bits& bits_of) const {
    const word first = bits_of(0);
    word mine = 0;
    for (int position = thread_index(); position < tile_.count; position += digit_values)
      mine |= bits_of(static_cast<uint32>(position)) ^ first;
    const word varying = scan_all_threads(mine, [](word a, word b) { return a | b; }, scan_memory(0)).total;
    sync_block();
    return varying;
  }

  // The ranking borrows the words' memory.
  template <class Digit>
  LANEFOLD_DEVICE void sort_by(const Digit& digit_of) const {
    for (int slot = thread_index(); slot < tile_.count; slot += digit_values) {
      const uint32 position = tile_.words[slot] & tile_position_mask;
      tile_.words[slot] = digit_of(position) << tile_position_bits | position;
    }
    sync_block();
    const auto words =
        make_packet<uint32, Rows>([&](int row) { return tile_.words[ranked_offset<Rows>(row)]; });
    sync_block();
    auto ranks = make_packet<uint32, Rows>([&](int row) { return words[row] >> tile_position_bits; });
    block_ranker<Rows> ranker(tile_.count, reinterpret_cast<uint8*>(tile_.words));
    ranker.place_digits(ranker.count_digits(ranks));
    ranker.template rank<4>(ranks, true);
    sync_block();
    LANEFOLD_UNROLL
    for (int row = 0; row < Rows && ranker.takes_part(); ++row) tile_.words[ranks[row]] = words[row];
    sync_block();
  }

  const staged_tile<Key, Rows>& tile_;
  radix_order order_;
  const Segments& segments_;
};

}  // namespace lanefold::detail
