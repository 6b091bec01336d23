// Orders a tile whose keys are well spread, by guessing each item's place from where its key lies in their
// span.
//
// An item's word is its guess, which is finer than whole places, and then its position. Such words are
// ordered as their items are, unless the guesses tie. Keys that travel alone, and can be made again from 32
// bits, are their own words: they are bare, and have no ties.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/bucket_digits.hpp>
#include <lanefold/algorithms/sort/radix_sort/ties.hpp>
#include <lanefold/algorithms/sort/radix_sort/tile_bins.hpp>
#include <lanefold/algorithms/sort/radix_sort/tile_segments.hpp>
#include <lanefold/algorithms/sort/radix_sort/value_scale.hpp>

namespace lanefold::detail {

template <class Key, int Rows, bool HasValues, class Segments>
class guess_sorter {
  using tile_type = staged_tile<Key, Rows>;
  using word = radix_word<Key>;
  static constexpr uint32 guesses_per_place = 1U << (32 - 2 * tile_position_bits);
  // With more in one bin, sorting by digits is quicker.
  static constexpr uint32 crowd = 64;
  // A segment this short is a bin as it lies, so the network in registers alone sorts it.
  static constexpr uint32 short_segment = 16;

 public:
  static constexpr bool may_be_bare = !HasValues && is_simple_key<Key>;

  // Every thread must call it, and `sort`.
  LANEFOLD_DEVICE guess_sorter(const tile_type& tile, const radix_order& order, const Segments& segments,
                               const packet<Key, Rows>& keys)
      : tile_(tile), order_(order), segments_(segments), word_of_(order, 0), bins_(tile) {
    tile_.for_each_row([&](int row) { span_.add(word_of_(keys[row])); });
    span_ = span_.of_block(scan_memory(0));
  }

  [[nodiscard]] LANEFOLD_DEVICE bool are_keys_bare() const {
    if constexpr (may_be_bare) {
      return has_whole_keys() && !segments_.are_several() && span_.width() <= ~0U &&
             !word_of_.may_have_twins(span_.low, span_.high);
    } else {
      return false;
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE Key key_of_bare(uint32 bare) const {
    return word_of_.key_of(span_.low + bare);
  }

  // Gives false if the keys have too few values, or are too crowded.
  [[nodiscard]] LANEFOLD_DEVICE bool sort(const packet<Key, Rows>& keys) const {
    const bool are_bare = are_keys_bare();
    if (!are_bare && span_.width() < (segments_.are_several() ? 1 : digit_values)) return false;

    auto bins = zeroed_packet<uint32, Rows>();
    const bool is_by_value = find_fractions(keys, bins);
    auto words = zeroed_packet<uint32, Rows>();
    tile_.for_each_row([&](int row) {
      const uint32 position = tile_type::position_of(row);
      const uint32 guess = guess_of(bins[row], position);
      bins[row] = guess / guesses_per_place;
      const uint32 bare = may_be_bare ? bare_word(keys[row], position) : 0;
      const uint32 guessed = guess << tile_position_bits | position;
      words[row] = are_bare ? bare : guessed;
    });

    // The scale leaves room for this many different keys in each place.
    const auto has_room = [&](uint32 keys_per_place) {
      return !is_by_value && !segments_.are_several() &&
             (span_.width() | 1) < keys_per_place * static_cast<uint32>(tile_.count) / 8 * 7;
    };
    uint32 rounds = segments_.longest();
    if (segments_.are_several() && rounds <= short_segment) {
      bins_.fill(make_packet<uint32, Rows>([](int row) { return tile_type::position_of(row); }), words);
    } else {
      const uint32 fullest = bins_.count(bins);
      const bool have_bins_one_key = are_bare && has_room(1);
      rounds = have_bins_one_key ? 0 : fullest;
      if (rounds > crowd) return false;
      bins_.find_slots(bins);
      bins_.fill(bins, words);
    }
    bins_.sort(rounds);
    if (!are_bare && !has_room(guesses_per_place)) settle_ties(tile_, word_of_);
    return true;
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE bool has_whole_keys() const {
    return order_.end - order_.begin == key_bits<Key>();
  }

  // Where each key lies in the span, as a fraction of 2^31. Gives whether that is by value, and not by bits.
  LANEFOLD_DEVICE bool find_fractions(const packet<Key, Rows>& keys, packet<uint32, Rows>& fractions) const {
    if constexpr (is_number<Key> && !is_integer<Key>) {
      constexpr word two_exponents = word{2} << fraction_bits<Key>();
      if (span_.width() > two_exponents && has_whole_keys()) {
        if (const value_scale fraction_of(tile_, keys, order_.is_descending); fraction_of.spreads_keys()) {
          tile_.for_each_row([&](int row) { fractions[row] = fraction_of(keys[row]); });
          return true;
        }
      }
    }
    const linear_scale<word> scale(span_.width());
    tile_.for_each_row(
        [&](int row) { fractions[row] = scale.template to_bits<31>(word_of_(keys[row]) - span_.low); });
    return false;
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 guess_of(uint32 fraction, uint32 position) const {
    const tile_segment segment = segments_.around(position);
    return segment.first * guesses_per_place +
           multiply_high(fraction, 2 * guesses_per_place * segment.length);
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 bare_word(const Key& key, uint32 position) const {
    const auto offset = static_cast<uint32>(word_of_(key) - span_.low);
    return position < static_cast<uint32>(tile_.count) ? offset : ~0U;
  }

  const tile_type& tile_;
  radix_order order_;
  const Segments& segments_;
  key_word<Key> word_of_;
  tile_bins<Key, Rows> bins_;
  word_span<word> span_;
};

}  // namespace lanefold::detail
