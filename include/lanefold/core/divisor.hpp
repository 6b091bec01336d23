// Division by a number that stays the same, as a multiplication by its reciprocal (Granlund and Montgomery).
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

LANEFOLD_HOST_DEVICE uint64 multiply_high(uint64 a, uint64 b) {
#if defined(__CUDA_ARCH__)
  return __umul64hi(a, b);
#else
  return static_cast<uint64>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

LANEFOLD_HOST_DEVICE uint32 multiply_high(uint32 a, uint32 b) {
#if defined(__CUDA_ARCH__)
  return __umulhi(a, b);
#else
  return static_cast<uint32>(uint64{a} * b >> 32);
#endif
}

struct divisor {
  uint64 multiplier;
  int shift;

  // It is exact for any dividend that is not negative. That leaves the top bit free, and doubling the
  // dividend instead of the multiplier keeps the latter within 64 bits.
  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 quotient_of(int64 dividend) const {
    return static_cast<int64>(multiply_high(static_cast<uint64>(dividend) * 2, multiplier) >> shift);
  }
};

#if !defined(LANEFOLD_JIT)
// `value` is positive.
inline divisor divisor_of(int64 value) {
  const auto bits = static_cast<uint64>(value);
  const int shift = value == 1 ? 0 : 64 - __builtin_clzl(bits - 1);
  return {static_cast<uint64>((__uint128_t{1} << (63 + shift)) / bits) + 1, shift};
}
#endif

}  // namespace lanefold::detail
