// What op source can use with no include, the same on every back end: CUDA's qualifiers, the fixed-width
// integers, their limits, and the maths library, for 16-bit floats too. Only generated source includes it.
#pragma once

#include <lanefold/items/narrow_maths.hpp>

#if defined(__CUDACC_RTC__)

// NVRTC has the maths functions but no standard header. These are the types that libcu++ declares.
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;

// Constants, where the standard has macros, so that libcu++ can still define its own.
constexpr int INT8_MIN = -128, INT8_MAX = 127, UINT8_MAX = 255;
constexpr int INT16_MIN = -32768, INT16_MAX = 32767, UINT16_MAX = 65535;
constexpr int32_t INT32_MAX = 0x7FFFFFFF, INT32_MIN = -INT32_MAX - 1;
constexpr int64_t INT64_MAX = 0x7FFFFFFFFFFFFFFF, INT64_MIN = -INT64_MAX - 1;
constexpr uint32_t UINT32_MAX = 0xFFFFFFFF;
constexpr uint64_t UINT64_MAX = 0xFFFFFFFFFFFFFFFF;
constexpr int INT_MIN = INT32_MIN, INT_MAX = INT32_MAX;
constexpr unsigned UINT_MAX = UINT32_MAX;
constexpr float FLT_MIN = 0x1p-126F, FLT_MAX = 0x1.FFFFFEp127F, FLT_EPSILON = 0x1p-23F;
constexpr double DBL_MIN = 0x1p-1022, DBL_MAX = 0x1.FFFFFFFFFFFFFp1023, DBL_EPSILON = 0x1p-52;
constexpr float INFINITY = __builtin_bit_cast(float, 0x7F800000), NAN = __builtin_bit_cast(float, 0x7FC00000);
constexpr double M_PI = 3.14159265358979323846, M_E = 2.71828182845904523536;
constexpr double M_LN2 = 0.69314718055994530942, M_SQRT2 = 1.41421356237309504880;

namespace std {
using ::abs, ::fabs, ::fmin, ::fmax, ::fmod, ::fma, ::copysign, ::signbit, ::isnan, ::isinf, ::isfinite;
using ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow, ::sqrt, ::cbrt, ::hypot;
using ::floor, ::ceil, ::trunc, ::round, ::rint, ::erf, ::erfc, ::lgamma, ::tgamma;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::size_t;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh;
}  // namespace std

#else

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cstdint>

#define __host__
#define __device__
#define __constant__
#define __forceinline__ inline

// Or the compiler would stop at an unknown word, before it came to the collective that explains the mistake.
#if defined(LANEFOLD_WITHOUT_TEAMS)
#define __shared__ \
  _Pragma("GCC error \"lanefold: an op has shared memory only in team_transform or team_for_each\"") static
#endif

// CUDA's additions to the maths library. Like its own, min and max pass over a NaN.
template <class A, class B>
constexpr auto min(A a, B b) {
  return b < a || a != a ? b : a;
}

template <class A, class B>
constexpr auto max(A a, B b) {
  return a < b || a != a ? b : a;
}

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

#endif
