#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/iterators/facade.hpp>
#include <lanefold/iterators/fingerprint.hpp>

namespace lanefold {
namespace detail {

// What the slot of a run-time shuffle holds.
struct shuffle_numbers {
  int64 length;
  uint64 seed;
};

// A keyed bijection of the numbers below a length. It is a Feistel network over the next power of two, which
// is applied again until the result is in range (cycle walking). Users rely on a seed's order, so none of
// the constants may change.
class keyed_bijection {
 public:
  keyed_bijection() = default;

  LANEFOLD_HOST_DEVICE keyed_bijection(int64 length, uint64 seed)
      : length_(static_cast<uint64>(larger<int64>(length, 0))) {
    int bits = least_bits;
    for (int step = 32; step > 0; step /= 2) {
      if (bits + step <= 64 && length_ > uint64{1} << (bits + step - 1)) bits += step;
    }
    low_bits_ = bits / 2;
    high_bits_ = bits - low_bits_;

    uint64 state = mixed(seed, length_);
    LANEFOLD_UNROLL
    for (uint64& keys : keys_) keys = state = mixed(mixed(state, seed), length_);
  }

  // Other numbers stay as they are, since a walk from one might never come into range.
  LANEFOLD_HOST_DEVICE uint64 operator()(uint64 number) const {
    if (number >= length_) return number;
    do {
      number = enciphered(number);
    } while (number >= length_);
    return number;
  }

 private:
  // Narrower halves would need more rounds to give every order of a few items the same chance.
  static constexpr int least_bits = 8;
  static constexpr int pairs_of_rounds = 5;

  [[nodiscard]] LANEFOLD_HOST_DEVICE uint64 enciphered(uint64 number) const {
    auto high = static_cast<uint32>(number >> low_bits_);
    auto low = static_cast<uint32>(number - (uint64{high} << low_bits_));
    LANEFOLD_UNROLL
    for (const uint64 keys : keys_) {
      low ^= hashed(high + static_cast<uint32>(keys)) >> (32 - low_bits_);
      high ^= hashed(low + static_cast<uint32>(keys >> 32)) >> (32 - high_bits_);
    }
    return uint64{high} << low_bits_ | low;
  }

  // Its upper bits depend on every bit of the word.
  static LANEFOLD_HOST_DEVICE uint32 hashed(uint32 word) {
    word *= 0x9E37'79B1;
    word = (word ^ word >> 15) * 0x85EB'CA6B;
    return (word ^ word >> 13) * 0xC2B2'AE35;
  }

  uint64 length_ = 0;
  int low_bits_ = 0;
  int high_bits_ = 0;
  uint64 keys_[pairs_of_rounds] = {};
};

}  // namespace detail

// Reads each number below `length` once, in an order that the seed decides. From there on item i is i.
class shuffle_iterator : public detail::iterator_facade<shuffle_iterator, detail::int64, detail::int64> {
 public:
  shuffle_iterator() = default;

  LANEFOLD_HOST_DEVICE shuffle_iterator(detail::integer_argument length, detail::uint64 seed)
      : order_(length, seed) {}

  LANEFOLD_HOST_DEVICE detail::int64 operator[](detail::int64 index) const {
    return static_cast<detail::int64>(order_(static_cast<detail::uint64>(position_ + index)));
  }

 private:
  friend detail::access;

  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { position_ += steps; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const shuffle_iterator& to) const {
    return to.position_ - position_;
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::visit_state(*this, visit);
  }

  detail::keyed_bijection order_;
  detail::int64 position_ = 0;
};

}  // namespace lanefold
