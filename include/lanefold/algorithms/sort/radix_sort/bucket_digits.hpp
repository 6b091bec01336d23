// Which of a bucket's 256 parts each key belongs to. The parts divide the span of its keys evenly. Where a
// sample shows that this would crowd some of them, as the exponents of floats do, the first level divides the
// sample evenly instead.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/work_lists.hpp>
#include <lanefold/collectives/block_words.hpp>
#include <lanefold/core/divisor.hpp>

namespace lanefold::detail {

// Maps the numbers from zero to `width` onto those of some bits, in proportion. It uses at least half of
// those, and keeps apart all numbers that differ in as many of `width`'s top bits.
template <class Word>
class linear_scale {
 public:
  LANEFOLD_DEVICE explicit linear_scale(Word width)
      : shift_(word_bits - bit_width(width | 1)),
        factor_((1U << 24) / ((stretched(width | 1) >> 20) + 1) << 19) {}

  template <int Bits>
  [[nodiscard]] LANEFOLD_DEVICE uint32 to_bits(Word number) const {
    return multiply_high(stretched(number), factor_ >> (31 - Bits));
  }

 private:
  static constexpr int word_bits = 8 * sizeof(Word);

  [[nodiscard]] LANEFOLD_DEVICE uint32 stretched(Word number) const {
    return static_cast<uint32>(number << shift_ >> (word_bits - 32));
  }

  int shift_;
  uint32 factor_;
};

// Cuts a span into 256 cells. Words outside it go to the ends.
template <class Word>
class cell_scale {
 public:
  // The gap counts from the span's low end, and takes no room.
  LANEFOLD_DEVICE cell_scale(word_span<Word> span, Word gap_first, Word gap_end)
      : span_(span), gap_first_(gap_first), gap_end_(gap_end), scale_(span.width() - (gap_end - gap_first)) {}

  // This is for a scale without a gap.
  [[nodiscard]] LANEFOLD_DEVICE uint32 cell_of(Word word) const {
    return scale_.template to_bits<digit_bits>(offset_of(word));
  }

  // The cell, and the word's place within it in eight more bits.
  [[nodiscard]] LANEFOLD_DEVICE uint32 place_of(Word word) const {
    const Word offset = offset_of(word);
    return scale_.template to_bits<2 * digit_bits>(smaller(offset, gap_first_) +
                                                   (larger(offset, gap_end_) - gap_end_));
  }

  [[nodiscard]] LANEFOLD_DEVICE word_span<Word> span() const { return span_; }

 private:
  [[nodiscard]] LANEFOLD_DEVICE Word offset_of(Word word) const {
    return smaller<Word>(larger(word, span_.low) - span_.low, span_.width());
  }

  word_span<Word> span_;
  Word gap_first_;
  Word gap_end_;
  linear_scale<Word> scale_;
};

// Each cell's share of the sample, in the high half, and that of the cells before it, in the low one. All of
// the sample is just under 2^16.
LANEFOLD_DEVICE uint32* sample_shares() { return thread_words(); }

// A block does this before it needs a digit, with a barrier in between.
LANEFOLD_DEVICE void stage_sample(const work_lists& lists, int level) {
  if (level == 0) sample_shares()[thread_index()] = lists.header().sample.shares[thread_index()];
}

template <class Key>
class bucket_digits {
 public:
  using word = radix_word<Key>;

  LANEFOLD_DEVICE bucket_digits(const radix_order& order, const work_lists& lists, int level,
                                const radix_bucket& bucket)
      : word_of_(order, bucket.word),
        is_uneven_(level == 0 && lists.header().sample.is_uneven != 0),
        cells_(level == 0 ? cells_of(lists.header().sample) : cells_of(bucket)) {}

  [[nodiscard]] LANEFOLD_DEVICE word word_of(const Key& key) const { return word_of_(key); }
  [[nodiscard]] LANEFOLD_DEVICE bool is_uneven() const { return is_uneven_; }
  [[nodiscard]] LANEFOLD_DEVICE word_span<word> span() const { return cells_.span(); }

  // Digits never fall as words rise.
  template <int Rows, class Words>
  [[nodiscard]] LANEFOLD_DEVICE packet<uint32, Rows> of_words(const Words& word_of_row) const {
    if (is_uneven_) return make_packet<uint32, Rows>([&](int row) { return by_sample(word_of_row(row)); });
    return make_packet<uint32, Rows>([&](int row) { return cells_.cell_of(word_of_row(row)); });
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 of_word(word bits) const {
    return of_words<1>([&](int) { return bits; })[0];
  }

  template <int Rows>
  [[nodiscard]] LANEFOLD_DEVICE packet<uint32, Rows> of_keys(const packet<Key, Rows>& keys) const {
    const auto words = make_packet<word, Rows>([&](int row) { return word_of_(keys[row]); });
    return of_words<Rows>([&](int row) { return words[row]; });
  }

 private:
  static LANEFOLD_DEVICE cell_scale<word> cells_of(const radix_bucket& bucket) {
    return {{static_cast<word>(bucket.low), static_cast<word>(bucket.high)}, 0, 0};
  }

  static LANEFOLD_DEVICE cell_scale<word> cells_of(const key_sample& sample) {
    return {{static_cast<word>(sample.low), static_cast<word>(sample.high)},
            static_cast<word>(sample.gap_first),
            static_cast<word>(sample.gap_end)};
  }

  [[nodiscard]] LANEFOLD_DEVICE uint32 by_sample(word bits) const {
    const uint32 place = cells_.place_of(bits);
    const uint32 shares = sample_shares()[place >> digit_bits];
    return (((shares & 0xffff) << digit_bits) + (shares >> 16) * (place % digit_values)) >> 16;
  }

  key_word<Key> word_of_;
  bool is_uneven_;
  cell_scale<word> cells_;
};

}  // namespace lanefold::detail
