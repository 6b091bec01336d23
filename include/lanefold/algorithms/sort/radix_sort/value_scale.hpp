// Spreads floats over a tile's bins by their values, since those of many exponents have far from even bits.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/tile_order.hpp>
#include <lanefold/collectives/block_words.hpp>

namespace lanefold::detail {

// Maps keys to fractions of 2^31 that never fall in the sort's order. Infinities, and the huge numbers that
// stand for them, go to the ends.
class value_scale {
 public:
  // Every thread must call it.
  template <class Key, int Rows>
  LANEFOLD_DEVICE value_scale(const staged_tile<Key, Rows>& tile, const packet<Key, Rows>& keys,
                              bool is_descending)
      : flip_(is_descending ? ~0U >> 1 : 0) {
    tile.for_each_row([&](int row) {
      const auto value = detail::convert<float>(keys[row]);
      if (!(value > -huge && value < huge)) return;
      low_ = smaller(low_, value);
      high_ = larger(high_, value);
    });
    const word_span<uint32> span =
        word_span<uint32>{ordered_bits(low_), ordered_bits(high_)}.of_block(scan_memory(1));
    low_ = from_ordered_bits<float>(span.low);
    high_ = from_ordered_bits<float>(span.high);
    slope_ = high_ - low_ > 1 / huge ? 0x1.fffp30F / (high_ - low_) : 0;
  }

  [[nodiscard]] LANEFOLD_DEVICE bool spreads_keys() const { return slope_ > 0; }

  template <class Key>
  LANEFOLD_DEVICE uint32 operator()(const Key& key) const {
    const auto value = detail::convert<float>(key);
    const float within = value < high_ ? larger(value, low_) : high_;  // NaN goes to the top.
    return static_cast<uint32>((within - low_) * slope_) ^ flip_;
  }

 private:
  static constexpr float huge = 0x1p90F;

  float low_ = huge;
  float high_ = -huge;
  float slope_ = 0;
  uint32 flip_;
};

}  // namespace lanefold::detail
