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
using radix_word = conditional<sizeof(Key) == 8, uint64, uint32>;

// Unsigned bits that are ordered as the keys are. Both zeros get the same bits, and every NaN the highest.
template <class Key>
LANEFOLD_HOST_DEVICE radix_word<Key> ordered_bits(const Key& key) {
  using word = radix_word<Key>;
  constexpr word sign = word{1} << (8 * sizeof(Key) - 1);
  const auto bits = detail::bit_cast<word>(to_raw(key));
  if constexpr (is_integer<Key>) {
    return is_signed_integer<Key> ? bits ^ sign : bits;
  } else {
    constexpr bool is_half = number_of<Key>().kind == number_kind::float16;
    constexpr int exponent_bits = sizeof(Key) == 8 ? 11 : (is_half ? 5 : 8);
    constexpr word infinity = sign - (sign >> exponent_bits);
    const word magnitude = bits & (sign - 1);
    if (magnitude > infinity) return sign | (sign - 1);
    return bits == magnitude ? sign + magnitude : sign - magnitude;
  }
}

template <enumeration Key>
LANEFOLD_HOST_DEVICE radix_word<Key> ordered_bits(const Key& key) {
  return detail::ordered_bits(static_cast<__underlying_type(Key)>(key));
}

inline constexpr int max_digit_bits = 8;
inline constexpr int digit_values = 1 << max_digit_bits;

// What one part of a key adds to the digit that begins `shift` bits above the part's lowest.
template <int Field = 0, class Part>
LANEFOLD_HOST_DEVICE uint32 digit_bits_of(const Part& part, int shift) {
  if constexpr (is_simple_key<Part>) {
    if (shift >= key_bits<Part>() || shift <= -max_digit_bits) return 0;
    return static_cast<uint32>(shift < 0 ? ordered_bits(part) << -shift : ordered_bits(part) >> shift);
  } else if constexpr (is_integer<Part>) {
    const auto high = static_cast<conditional<is_signed_integer<Part>, int64, uint64>>(part >> 64);
    return detail::digit_bits_of(tuple_of(high, static_cast<uint64>(part)), shift);
  } else if constexpr (Field == field_count<Part>) {
    return 0;
  } else {
    return detail::digit_bits_of(get<Field>(fields_of(part)), shift - key_bits<Part, Field + 1>()) |
           detail::digit_bits_of<Field + 1>(part, shift);
  }
}

struct radix_digit {
  int shift;
  uint32 mask;
  uint32 flip;

  template <class Key>
  LANEFOLD_HOST_DEVICE uint32 operator()(const Key& key) const {
    if constexpr (is_simple_key<Key>) {
      return (static_cast<uint32>(ordered_bits(key) >> shift) ^ flip) & mask;
    } else {
      return (detail::digit_bits_of(key, shift) ^ flip) & mask;
    }
  }
};

// Sorts by the bits from `begin` up to `end`. The number of passes is even, so that the first one never
// writes to the output, which may be the input.
struct radix_passes {
  int begin;
  int end;
  bool is_descending = false;

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int count() const {
    return 2 * larger(divide_up(end - begin, 2 * max_digit_bits), 1);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr int digit_bits() const {
    return divide_up(end - begin, count());
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE constexpr radix_digit digit(int pass) const {
    const int shift = begin + pass * digit_bits();
    const int bits = clamped(end - shift, 0, digit_bits());
    return {bits > 0 ? shift : 0, (1U << bits) - 1, is_descending ? ~0U : 0U};
  }
};

}  // namespace lanefold::detail
