// Integer helpers for schedules and kernels.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

template <class T>
LANEFOLD_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
LANEFOLD_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
LANEFOLD_HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return smaller(larger(value, low), high);
}

// Does not overflow, however large `count` is.
template <class T>
LANEFOLD_HOST_DEVICE constexpr T divide_up(T count, T divisor) {
  return count / divisor + (count % divisor != 0 ? 1 : 0);
}

template <class T>
LANEFOLD_HOST_DEVICE constexpr T round_up(T count, T multiple) {
  return divide_up(count, multiple) * multiple;
}

// The largest power of two that divides `value`.
LANEFOLD_HOST_DEVICE constexpr int lowest_bit(int value) { return value & -value; }

LANEFOLD_HOST_DEVICE uint64 address_of(const void* pointer) { return reinterpret_cast<uint64>(pointer); }

}  // namespace lanefold::detail
