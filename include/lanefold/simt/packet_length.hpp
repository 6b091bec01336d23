// A packet is the consecutive items that a thread moves at once, in vectorized loads and stores.
#pragma once

#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

inline constexpr int max_packet_length = 16;
inline constexpr int max_packet_bytes = 64;

// The fewest items that fill whole 16-byte accesses, if registers can hold them; else one. It is always a
// power of two, so the shortest packet of an iterator's leaves suits them all.
LANEFOLD_HOST_DEVICE constexpr int packet_length_of(int item_bytes) {
  const int length = larger(16 / lowest_bit(item_bytes), 1);
  return length * item_bytes <= max_packet_bytes ? length : 1;
}

}  // namespace lanefold::detail
