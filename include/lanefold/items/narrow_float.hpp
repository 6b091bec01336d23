// 16-bit floating-point items that need no CUDA header. Arithmetic on them happens in float.
#pragma once

#include <lanefold/core/bytes.hpp>

namespace lanefold {
namespace detail {

inline constexpr uint32 float_sign = 0x8000'0000;
inline constexpr uint32 float_infinity = 0x7f80'0000;

LANEFOLD_HOST_DEVICE uint32 shift_to_nearest_even(uint32 bits, int shift) {
  const uint32 just_under_half = (1U << (shift - 1)) - 1;
  return (bits + just_under_half + ((bits >> shift) & 1)) >> shift;
}

// Truncates and marks inexact results odd, so that rounding the float again is as good as rounding once.
LANEFOLD_HOST_DEVICE float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double widened = nearest;
  if (widened == value || value != value) return nearest;
  const bool overshot = value > 0 ? widened > value : widened < value;
  return bit_cast<float>((bit_cast<uint32>(nearest) - (overshot ? 1 : 0)) | 1);
}

// IEEE 754 binary16: 5 bits of exponent, 10 of fraction.
struct binary16_format {
  static constexpr uint32 bias_difference = (127 - 15) << 23;

  static LANEFOLD_HOST_DEVICE uint16 encode(float value) {
#if defined(__CUDA_ARCH__)
    uint16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const uint32 sign = (bit_cast<uint32>(value) & float_sign) >> 16;
    return static_cast<uint16>(sign | encode_magnitude(bit_cast<uint32>(value) & ~float_sign));
#endif
  }

  static LANEFOLD_HOST_DEVICE float decode(uint16 bits) {
#if defined(__CUDA_ARCH__)
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return bit_cast<float>((bits & 0x8000U) << 16 | decode_magnitude(bits & 0x7fffU));
#endif
  }

 private:
  static LANEFOLD_HOST_DEVICE uint32 encode_magnitude(uint32 bits) {
    const auto magnitude = bit_cast<float>(bits);
    if (bits > float_infinity) return 0x7fff;
    if (magnitude >= 0x1p16F) return 0x7c00;
    // Floats near one half are spaced like binary16's subnormals, so this addition does the rounding.
    if (magnitude < 0x1p-14F) return bit_cast<uint32>(magnitude + 0.5F) - bit_cast<uint32>(0.5F);
    return shift_to_nearest_even(bits - bias_difference, 13);
  }

  static LANEFOLD_HOST_DEVICE uint32 decode_magnitude(uint32 bits) {
    if (bits >= 0x7c00) return float_infinity | bits << 13;
    if (bits < 0x0400) return bit_cast<uint32>(static_cast<float>(bits) * 0x1p-24F);
    return (bits << 13) + bias_difference;
  }
};

// The upper half of a float.
struct bfloat16_format {
  static LANEFOLD_HOST_DEVICE uint16 encode(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    uint16 bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    if (value != value) return 0x7fff;
    return static_cast<uint16>(shift_to_nearest_even(bit_cast<uint32>(value), 16));
#endif
  }

  static LANEFOLD_HOST_DEVICE float decode(uint16 bits) {
#if defined(__CUDA_ARCH__)
    // As a shift, the upper half of a word would take two instructions.
    float value;
    asm("mov.b32 %0, {0, %1};" : "=f"(value) : "h"(bits));
    return value;
#else
    return bit_cast<float>(uint32{bits} << 16);
#endif
  }
};

template <class Format>
class narrow_float {
 public:
  narrow_float() = default;

  // What converts to anything, as the probes of a struct's fields do, makes the conversion itself.
  template <class Number>
    requires requires(Number number) { static_cast<float>(number); } &&
             (!requires(Number number) { static_cast<Format*>(number); })
  LANEFOLD_HOST_DEVICE narrow_float(Number number) : bits_(Format::encode(static_cast<float>(number))) {}
  LANEFOLD_HOST_DEVICE narrow_float(double number) : narrow_float(round_to_odd(number)) {}

  LANEFOLD_HOST_DEVICE operator float() const { return Format::decode(bits_); }

  LANEFOLD_HOST_DEVICE narrow_float& operator+=(float other) { return *this = *this + other; }
  LANEFOLD_HOST_DEVICE narrow_float& operator-=(float other) { return *this = *this - other; }
  LANEFOLD_HOST_DEVICE narrow_float& operator*=(float other) { return *this = *this * other; }
  LANEFOLD_HOST_DEVICE narrow_float& operator/=(float other) { return *this = *this / other; }

 private:
  uint16 bits_;
};

}  // namespace detail

// Laid out like CUDA's __half and __nv_bfloat16.
using float16 = detail::narrow_float<detail::binary16_format>;
using bfloat16 = detail::narrow_float<detail::bfloat16_format>;

}  // namespace lanefold
