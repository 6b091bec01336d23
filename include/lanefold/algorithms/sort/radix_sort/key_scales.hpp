// Maps a tile's keys to fractions of 2^31 that never fall in the sort's order, and that spread them evenly if
// they can.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/tile_order.hpp>
#include <lanefold/collectives/fold.hpp>
#include <lanefold/core/divisor.hpp>

namespace lanefold::detail {

template <class T>
struct key_span {
  T low;
  T high;

  LANEFOLD_DEVICE void add(T value) {
    low = smaller(low, value);
    high = larger(high, value);
  }

  // Every thread must call it, and `memory` is in use until the next barrier.
  [[nodiscard]] LANEFOLD_DEVICE key_span of_block(uint8* memory) const {
    const auto join = [](key_span a, key_span b) {
      return key_span{smaller(a.low, b.low), larger(a.high, b.high)};
    };
    return scan_all_threads(*this, join, memory).total;
  }
};

// In proportion to the keys' bits.
template <class Word>
class bit_scale {
 public:
  // The span has more than one word.
  LANEFOLD_DEVICE explicit bit_scale(key_span<Word> span)
      : low_(span.low),
        shift_(word_bits - bit_width(span.high - span.low)),
        factor_(static_cast<uint32>(0x1.fffp62F / static_cast<float>(stretched(span.high)))) {}

  LANEFOLD_DEVICE uint32 operator()(Word word) const { return multiply_high(stretched(word), factor_); }

 private:
  static constexpr int word_bits = 8 * sizeof(Word);

  [[nodiscard]] LANEFOLD_DEVICE uint32 stretched(Word word) const {
    return static_cast<uint32>((word - low_) << shift_ >> (word_bits - 32));
  }

  Word low_;
  int shift_;
  uint32 factor_;
};

// In proportion to the keys' values, since floats of many exponents have far from even bits. Infinities and
// the huge numbers that stand for them go to the ends.
class value_scale {
 public:
  // Every thread must call it.
  template <class Key, int Rows>
  LANEFOLD_DEVICE value_scale(const staged_tile<Key, Rows>& tile, const packet<Key, Rows>& keys, bool is_descending)
      : flip_(is_descending ? ~0U >> 1 : 0) {
    tile.for_each_row([&](int row) {
      const auto value = detail::convert<float>(keys[row]);
      if (value > -huge && value < huge) span_.add(value);
    });
    span_ = span_.of_block(scan_memory(1));
    slope_ = span_.high - span_.low > 1 / huge ? 0x1.fffp30F / (span_.high - span_.low) : 0;
  }

  [[nodiscard]] LANEFOLD_DEVICE bool spreads_keys() const { return slope_ > 0; }

  template <class Key>
  LANEFOLD_DEVICE uint32 operator()(const Key& key) const {
    const auto value = detail::convert<float>(key);
    const float within = value < span_.high ? larger(value, span_.low) : span_.high;  // NaN goes to the top.
    return static_cast<uint32>((within - span_.low) * slope_) ^ flip_;
  }

 private:
  static constexpr float huge = 0x1p90F;

  key_span<float> span_{huge, -huge};
  float slope_ = 0;
  uint32 flip_;
};

}  // namespace lanefold::detail
