// Orders a tile whose keys are well spread. A word's high bits are a guess at its item's place, finer than
// whole places, and words are ordered as their items are unless their guesses tie. Atomics drop the words into a
// bin for each place, and a few rounds of odd-even transposition sort the bins.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/key_scales.hpp>
#include <lanefold/algorithms/sort/radix_sort/tile_segments.hpp>

namespace lanefold::detail {

template <class Key, int Rows>
class bin_sorter {
  using tile_type = staged_tile<Key, Rows>;
  using word = radix_word<Key>;
  static constexpr int margin = tile_type::margin;
  static constexpr int bin_bits = tile_position_bits;
  static constexpr uint32 guesses_per_bin = 1U << (32 - tile_position_bits - bin_bits);
  // With more in one bin, sorting by digits is quicker.
  static constexpr uint32 crowd = 64;

 public:
  LANEFOLD_DEVICE bin_sorter(const tile_type& tile, const radix_order& order)
      : tile_(tile), order_(order), window_(order, order.end) {}

  // Gives false if the keys are too few or too crowded for it. Every thread must call it.
  template <class Segments>
  [[nodiscard]] LANEFOLD_DEVICE bool sort(const packet<Key, Rows>& keys, const Segments& segments) const {
    if (has_words()) my_slots().store(0, zeros<Rows>());
    key_span<word> span{~word{0}, 0};
    tile_.for_each_row([&](int row) { span.add(window_(keys[row])); });
    span = span.of_block(scan_memory(0));
    if (span.high - span.low < (segments.are_several() ? 1 : digit_values)) return false;

    packet<uint32, Rows> words = zeros<Rows>();
    const bool is_by_value = scale_by_value(keys, span, words);
    if (!is_by_value) {
      const bit_scale<word> fraction_of(span);
      tile_.for_each_row([&](int row) { words[row] = fraction_of(window_(keys[row])); });
    }
    tile_.for_each_row([&](int row) {
      const uint32 position = tile_type::position_of(row);
      const tile_segment segment = segments.around(position);
      const uint32 guess =
          segment.first * guesses_per_bin + multiply_high(words[row], 2 * guesses_per_bin * segment.length);
      words[row] = guess << tile_position_bits | position;
    });

    const uint32 fullest = drop_into_bins(words);
    if (fullest > crowd) return false;
    LANEFOLD_KEEP_ROLLED
    for (uint32 rounds = 0; rounds < fullest; rounds += margin) transpose_neighbours();
    const bool has_guess_for_each_key = !is_by_value && !segments.are_several() &&
                                        span.high - span.low < guesses_per_bin / 2 * static_cast<uint32>(tile_.count);
    if (!has_guess_for_each_key) settle_ties();
    return true;
  }

 private:
  template <int Length>
  [[nodiscard]] static LANEFOLD_DEVICE packet<uint32, Length> zeros() {
    return make_packet<uint32, Length>([](int) { return 0U; });
  }

  // In these phases each thread has consecutive words.
  [[nodiscard]] static LANEFOLD_DEVICE int first_slot() { return thread_index() * Rows; }
  [[nodiscard]] LANEFOLD_DEVICE bool has_words() const { return first_slot() < tile_.padded_count(); }
  [[nodiscard]] LANEFOLD_DEVICE bool has_items() const { return first_slot() < tile_.count; }

  // This thread's words, from `offset` on.
  [[nodiscard]] LANEFOLD_DEVICE staged_items<uint32> my_slots(int offset = 0) const {
    return staged_items<uint32>(reinterpret_cast<uint8*>(tile_.words + first_slot() + offset));
  }

  // Gives false, and does nothing, where the bits serve as well.
  LANEFOLD_DEVICE bool scale_by_value([[maybe_unused]] const packet<Key, Rows>& keys,
                                      [[maybe_unused]] key_span<word> span,
                                      [[maybe_unused]] packet<uint32, Rows>& fractions) const {
    if constexpr (is_number<Key> && !is_integer<Key>) {
      constexpr word two_exponents = word{2} << fraction_bits<Key>();
      if (span.high - span.low <= two_exponents || order_.end - order_.begin < key_bits<Key>()) return false;
      const value_scale fraction_of(tile_, keys, order_.is_descending);
      if (!fraction_of.spreads_keys()) return false;
      tile_.for_each_row([&](int row) { fractions[row] = fraction_of(keys[row]); });
      return true;
    } else {
      return false;
    }
  }

  // The words' memory first counts the bins. Gives the size of the fullest.
  [[nodiscard]] LANEFOLD_DEVICE uint32 drop_into_bins(const packet<uint32, Rows>& words) const {
    const auto bin_of = [&](int row) { return tile_.words + (words[row] >> (32 - bin_bits)); };
    packet<uint32, Rows> places = zeros<Rows>();
    tile_.for_each_row([&](int row) { places[row] = atomic_add(bin_of(row), uint32{1}); });
    sync_block();
    const uint32 fullest = turn_counts_into_places();
    if (fullest > crowd) return fullest;
    sync_block();
    tile_.for_each_row([&](int row) { places[row] += *bin_of(row); });
    sync_block();
    tile_.for_each_row([&](int row) { tile_.words[places[row]] = words[row]; });
    // The margins keep the ends in place.
    if (thread_index() < margin) tile_.words[-1 - thread_index()] = 0;
    if (const int slot = tile_.padded_count() + thread_index(); slot < Rows * digit_values + margin)
      tile_.words[slot] = ~0U;
    sync_block();
    return fullest;
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 turn_counts_into_places() const {
    struct filling {
      uint16 sum;
      uint16 fullest;
    };
    uint32 sum = 0;
    uint32 fullest = 0;
    LANEFOLD_UNROLL
    for (int slot = 0; slot < Rows && has_words(); slot += 4) {
      const packet<uint32, 4> counts = my_slots().template load<4>(slot);
      for (const uint32 count : counts.items) {
        sum += count;
        fullest = larger(fullest, count);
      }
    }
    const auto join = [](filling a, filling b) {
      return filling{static_cast<uint16>(a.sum + b.sum), larger(a.fullest, b.fullest)};
    };
    const block_prefix<filling> scanned =
        scan_all_threads(filling{static_cast<uint16>(sum), static_cast<uint16>(fullest)}, join, scan_memory(2));
    uint32 place = scanned.before.exists ? scanned.before.value.sum : 0;
    LANEFOLD_UNROLL
    for (int slot = 0; slot < Rows && has_words(); slot += 4) {
      const packet<uint32, 4> counts = my_slots().template load<4>(slot);
      my_slots().store(slot, make_packet<uint32, 4>([&](int at) {
                      place += counts[at];
                      return place - counts[at];
                    }));
    }
    return scanned.total.fullest;
  }

  // A round moves a word by at most one slot. So with a margin of its neighbours' words, a thread runs that many
  // rounds by itself.
  LANEFOLD_DEVICE void transpose_neighbours() const {
    constexpr int length = Rows + 2 * margin;
    packet<uint32, length> near = zeros<length>();
    if (has_items()) {
      near = my_slots(-margin).template load<length>(0);
      LANEFOLD_UNROLL
      for (int round = 0; round < margin; ++round) {
        LANEFOLD_UNROLL
        for (int at = round; at + 1 < length - round; at += 2) {
          const uint32 low = smaller(near[at], near[at + 1]);
          near[at + 1] = larger(near[at], near[at + 1]);
          near[at] = low;
        }
      }
    }
    sync_block();
    if (has_items())
      my_slots().store(0, make_packet<uint32, Rows>([&](int at) { return near[margin + at]; }));
    sync_block();
  }

  // Each run of words with one guess is sorted by its whole keys, by the thread in whose slots it begins.
  LANEFOLD_DEVICE void settle_ties() const {
    uint32 ties = 0;  // A bit is set if its word ties with the one before.
    if (has_items()) {
      const auto mine = my_slots(-4).template load<Rows + 4>(0);
      LANEFOLD_UNROLL
      for (int at = 0; at < Rows; ++at) ties |= (mine[at + 3] ^ mine[at + 4]) <= tile_position_mask ? 1U << at : 0;
      if (thread_index() == 0) ties &= ~1U;
      ties &= ~(~0U << smaller(tile_.count - first_slot(), Rows));
    }
    thread_words()[thread_index()] = ties;
    sync_block();
    const auto ties_with_last = [&](int slot) {
      return slot < tile_.count && (thread_words()[slot / Rows] >> slot % Rows & 1) != 0;
    };
    const uint32 ties_ahead = ties >> 1 | (ties_with_last(first_slot() + Rows) ? 1U << (Rows - 1) : 0);
    LANEFOLD_KEEP_ROLLED
    for (uint32 runs = ties_ahead & ~ties; runs != 0; runs &= runs - 1) {
      const int first = first_slot() + first_lane_of(runs);
      int slot = first + 1;
      do insert(first, slot);
      while (ties_with_last(++slot));
    }
    sync_block();
  }

  LANEFOLD_DEVICE void insert(int first, int slot) const {
    const uint32 moving = tile_.words[slot];
    const word key = window_(tile_.key_of(moving));
    LANEFOLD_KEEP_ROLLED
    for (; slot > first && key < window_(tile_.key_of(tile_.words[slot - 1])); --slot)
      tile_.words[slot] = tile_.words[slot - 1];
    tile_.words[slot] = moving;
  }

  const tile_type& tile_;
  radix_order order_;
  key_window<Key> window_;
};

}  // namespace lanefold::detail
