// Samples the keys, for the digits of the first level. One sample serves all segments.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/bucket_digits.hpp>

namespace lanefold::detail {

template <class Key>
class key_sampler {
  using word = radix_word<Key>;
  static constexpr int rows = 16;
  static constexpr uint32 size_bits = 12;
  static_assert(rows * digit_values == 1 << size_bits);
  // An even sample leaves `rows` keys in each cell, and by chance hardly ever this many.
  static constexpr uint32 crowd = 40;

 public:
  // Every thread of one block must call it.
  template <class In>
  static LANEFOLD_DEVICE void sample(const In& in, int64 count, const key_word<Key>& word_of,
                                     key_sample& result) {
    word_span<word> span;
    const auto mine = make_packet<word, rows>(
        [&](int row) { return word_of(access::load_item(in, index_of(row, count))); });
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) span.add(mine[row]);
    span = span.of_block(scan_memory(0));

    const word_span<word> gap = find_gap(mine, span);
    const uint32 in_my_cell = count_cells(mine, cell_scale<word>(span, gap.low, gap.high));
    const block_maximum<uint32> fullest(in_my_cell, scan_memory(2));
    const uint32 before = sum_of_earlier_threads(in_my_cell, scan_memory(3));
    result.shares[thread_index()] =
        (share_of(before + in_my_cell) - share_of(before)) << 16 | share_of(before);

    const bool is_uneven = fullest.after_barrier() > crowd || gap.width() > span.width() / 4;
    if (thread_index() > 0) return;
    result.low = span.low;
    result.high = span.high;
    result.gap_first = is_uneven ? gap.low : 0;
    result.gap_end = is_uneven ? gap.high : 0;
    result.is_uneven = is_uneven ? 1 : 0;
  }

 private:
  // One from each equal stretch of the keys, at a place that does not fall into step with them.
  static LANEFOLD_DEVICE int64 index_of(int row, int64 count) {
    const auto stretch = static_cast<uint32>(row * digit_values + thread_index());
    const uint32 fraction = stretch << (32 - size_bits) | stretch * 0x9e37'79b9U >> size_bits;
    return static_cast<int64>(multiply_high(uint64{fraction} << 32, static_cast<uint64>(count)));
  }

  static LANEFOLD_DEVICE uint32 share_of(uint32 keys) { return keys * 0xffff >> size_bits; }

  // The words around the middle that the sample does not have, as offsets. Between floats of both signs lie
  // all the small exponents.
  static LANEFOLD_DEVICE word_span<word> find_gap(const packet<word, rows>& mine, word_span<word> span) {
    word_span<word> nearest{span.width(), 0};  // The lowest above the middle, and the highest up to it.
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row) {
      const word offset = mine[row] - span.low;
      const bool is_above = offset > span.width() / 2;
      nearest = {is_above ? smaller(nearest.low, offset) : nearest.low,
                 is_above ? nearest.high : larger(nearest.high, offset)};
    }
    nearest = nearest.of_block(scan_memory(1));
    return {smaller<word>(nearest.high + 1, nearest.low), nearest.low};
  }

  static LANEFOLD_DEVICE uint32 count_cells(const packet<word, rows>& mine, const cell_scale<word>& cells) {
    uint32* const counts = thread_words();
    counts[thread_index()] = 0;
    sync_block();
    LANEFOLD_UNROLL
    for (int row = 0; row < rows; ++row)
      atomic_add(counts + (cells.place_of(mine[row]) >> digit_bits), uint32{1});
    sync_block();
    return counts[thread_index()];
  }
};

}  // namespace lanefold::detail
