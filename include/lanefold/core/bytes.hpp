// Items as bytes, and room for items that have no default constructor.
#pragma once

#include <lanefold/core/traits.hpp>

namespace lanefold::detail {

LANEFOLD_HOST_DEVICE void copy_bytes(void* to, const void* from, uint64 bytes) {
#if defined(__CUDA_ARCH__)
  memcpy(to, from, bytes);
#else
  __builtin_memcpy(to, from, bytes);
#endif
}

// Consecutive items, unset until they are assigned.
template <class T, int Length>
struct packet {
  union {
    T items[Length];
  };

  LANEFOLD_HOST_DEVICE packet() {}  // NOLINT(modernize-use-equals-default): that would construct the items

  LANEFOLD_HOST_DEVICE T& operator[](int index) { return items[index]; }
  LANEFOLD_HOST_DEVICE const T& operator[](int index) const { return items[index]; }
};

// Bytes as registers hold them: in little-endian 32-bit words.
template <int Bytes>
struct raw {
  static constexpr int word_count = (Bytes + 3) / 4;
  uint32 words[word_count];
};

template <class T>
LANEFOLD_HOST_DEVICE raw<sizeof(T)> to_raw(const T& value) {
  raw<sizeof(T)> bits{};
  detail::copy_bytes(bits.words, &value, sizeof(T));
  return bits;
}

template <class T, int Bytes>
LANEFOLD_HOST_DEVICE T from_raw(const raw<Bytes>& bits) {
  static_assert(sizeof(T) == Bytes);
  packet<T, 1> value;
  detail::copy_bytes(value.items, bits.words, sizeof(T));
  return value[0];
}

template <class To, class From>
LANEFOLD_HOST_DEVICE To bit_cast(const From& value) {
  if constexpr (is_same<To, From>) {
    return value;
  } else {
    return from_raw<To>(to_raw(value));
  }
}

// Fills a variable that has no value yet. It must never reach an operator.
template <class T>
LANEFOLD_HOST_DEVICE T placeholder() {
  return from_raw<T>(raw<sizeof(T)>{});
}

}  // namespace lanefold::detail
