// How a radix sort cuts its keys into digits. A tuple's bits are those of its fields, the first one highest.
#pragma once

#include <lanefold/items/record.hpp>
#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

template <class Key>
concept enumeration = __is_enum(Key);

// A key whose bits fit one word.
template <class Key>
inline constexpr bool is_simple_key =
    (enumeration<Key> || (is_number<Key> && !complex_number<Key>)) && sizeof(Key) <= 8;

// A tile holds several keys for each thread in registers.
inline constexpr int max_radix_key_bytes = 32;

template <class Key, int Field = 0>
LANEFOLD_HOST_DEVICE constexpr bool has_only_radix_fields() {
  if constexpr (!is_zip_item<Key> || field_count<Key> == 0) {
    return is_simple_key<Key> || is_integer<Key>;
  } else if constexpr (Field == field_count<Key>) {
    return true;
  } else {
    return has_only_radix_fields<record_field<Field, Key>>() && has_only_radix_fields<Key, Field + 1>();
  }
}

template <class Key>
inline constexpr bool has_digits = has_only_radix_fields<Key>() && sizeof(Key) <= max_radix_key_bytes;

// The bits of a key, or of a tuple's fields from one on. Padding has none.
template <class Key, int Field = 0>
LANEFOLD_HOST_DEVICE constexpr int key_bits() {
  if constexpr (!is_zip_item<Key>) {
    return 8 * sizeof(Key);
  } else if constexpr (Field == field_count<Key>) {
    return 0;
  } else {
    return key_bits<record_field<Field, Key>>() + key_bits<Key, Field + 1>();
  }
}

template <class Key>
using radix_word = conditional<(sizeof(Key) > 4), uint64, uint32>;

// The bits of a float below its exponent.
template <class Key>
LANEFOLD_HOST_DEVICE constexpr int fraction_bits() {
  if (sizeof(Key) > 2) return sizeof(Key) == 8 ? 52 : 23;
  return number_of<Key>().kind == number_kind::float16 ? 10 : 7;
}

// Unsigned bits that are ordered as the keys are. Both zeros get the same bits, and every NaN the highest.
// As in CUB, all bits of a negative float are inverted, which shows in a sort by some of them.
template <class Key>
LANEFOLD_HOST_DEVICE radix_word<Key> ordered_bits(const Key& key) {
  using word = radix_word<Key>;
  constexpr word sign = word{1} << (8 * sizeof(Key) - 1);
  const auto bits = detail::bit_cast<word>(to_raw(key));
  if constexpr (is_integer<Key>) {
    return is_signed_integer<Key> ? bits ^ sign : bits;
  } else {
    constexpr word infinity = sign - (word{1} << fraction_bits<Key>());
    const word magnitude = bits & (sign - 1);
    if (magnitude > infinity) return sign | (sign - 1);
    return bits <= sign ? sign + magnitude : sign - 1 - magnitude;
  }
}

template <enumeration Key>
LANEFOLD_HOST_DEVICE radix_word<Key> ordered_bits(const Key& key) {
  return detail::ordered_bits(static_cast<__underlying_type(Key)>(key));
}

// The inverse of that, for a key without twins.
template <class Key>
LANEFOLD_HOST_DEVICE Key from_ordered_bits(radix_word<Key> ordered) {
  constexpr auto sign = radix_word<Key>{1} << (8 * sizeof(Key) - 1);
  if constexpr (enumeration<Key>) {
    return static_cast<Key>(detail::from_ordered_bits<__underlying_type(Key)>(ordered));
  } else if constexpr (is_integer<Key>) {
    return static_cast<Key>(is_signed_integer<Key> ? ordered ^ sign : ordered);
  } else {
    return from_raw<Key>(
        detail::bit_cast<raw<sizeof(Key)>>(ordered >= sign ? ordered - sign : sign + (sign - 1 - ordered)));
  }
}

// Whether a key with other bits may be equal to this one. If none is, a sort of keys alone need not be
// stable.
template <class Key>
LANEFOLD_HOST_DEVICE bool has_twin(const Key& key) {
  if constexpr (is_integer<Key> || enumeration<Key>) {
    return false;
  } else if constexpr (is_simple_key<Key>) {
    constexpr auto sign = radix_word<Key>{1} << (8 * sizeof(Key) - 1);
    return detail::bit_cast<radix_word<Key>>(to_raw(key)) == sign || ordered_bits(key) == (sign | (sign - 1));
  } else {
    return true;
  }
}

// What one part of a key adds to the word that begins `shift` bits above the part's lowest.
template <int Field = 0, class Part>
LANEFOLD_HOST_DEVICE uint64 bits_from(const Part& part, int shift) {
  if constexpr (is_simple_key<Part>) {
    if (shift >= key_bits<Part>() || shift <= -64) return 0;
    const uint64 bits = ordered_bits(part);
    return shift < 0 ? bits << -shift : bits >> shift;
  } else if constexpr (is_integer<Part>) {
    const auto high = static_cast<conditional<is_signed_integer<Part>, int64, uint64>>(part >> 64);
    return detail::bits_from(tuple_of(high, static_cast<uint64>(part)), shift);
  } else if constexpr (Field == field_count<Part>) {
    return 0;
  } else {
    return detail::bits_from(get<Field>(fields_of(part)), shift - key_bits<Part, Field + 1>()) |
           detail::bits_from<Field + 1>(part, shift);
  }
}

// A sort orders its keys by their bits from `begin` up to `end`.
struct radix_order {
  int begin;
  int end;
  bool is_descending = false;
};

inline constexpr int digit_bits = 8;
inline constexpr int digit_values = 1 << digit_bits;

// One word of a key's bits, which rises in the sort's order. Bits that the order ignores are zero.
template <class Key>
class key_word {
 public:
  using word = radix_word<Key>;
  static constexpr int bits = 8 * sizeof(word);
  static constexpr int count = divide_up(key_bits<Key>(), bits);

  // Word 0 is the lowest.
  LANEFOLD_HOST_DEVICE key_word(const radix_order& order, int index)
      : shift_(count == 1 ? 0 : index * bits),
        mask_(bits_below(order.end - shift_) & ~bits_below(order.begin - shift_)),
        flip_(order.is_descending ? ~word{0} : 0) {}

  LANEFOLD_HOST_DEVICE word operator()(const Key& key) const {
    if constexpr (is_simple_key<Key>) {
      return (ordered_bits(key) ^ flip_) & mask_;
    } else {
      return (static_cast<word>(detail::bits_from(key, shift_)) ^ flip_) & mask_;
    }
  }

  // These two are for simple keys that are sorted by all their bits.
  [[nodiscard]] LANEFOLD_HOST_DEVICE Key key_of(word rising) const {
    return detail::from_ordered_bits<Key>((rising ^ flip_) & mask_);
  }

  // Whether the words from `low` to `high` reach a zero or a NaN.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool may_have_twins(word low, word high) const {
    const word zero = ((mask_ / 2 + 1) ^ flip_) & mask_;
    const word nan = ~flip_ & mask_;
    return !is_integer<Key> && !enumeration<Key> &&
           ((low <= zero && zero <= high) || low == nan || high == nan);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE word largest() const { return mask_; }

  // The word that holds a bit.
  [[nodiscard]] static LANEFOLD_HOST_DEVICE int index_of(int bit) {
    return clamped(bit / bits, 0, count - 1);
  }

  [[nodiscard]] static LANEFOLD_HOST_DEVICE word bits_below(int bit) {
    return bit >= bits ? ~word{0} : (word{1} << larger(bit, 0)) - 1;
  }

 private:
  int shift_;
  word mask_;
  word flip_;
};

}  // namespace lanefold::detail
