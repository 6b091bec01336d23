// The usual maths for float16 and bfloat16. Each function works in float and rounds once, so its result
// has its argument's type. They are templates, which cost a build nothing until they are called.
#pragma once

// NVRTC has the maths library built in, and no header for it.
#if !defined(__CUDACC_RTC__)
#include <math.h>
#endif

#include <lanefold/items/narrow_float.hpp>

namespace lanefold {

// These stand beside the types, so that a plain call finds them and the global namespace gains no name.
namespace detail {

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> trunc(narrow_float<Format> x) {
  return ::truncf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> ceil(narrow_float<Format> x) {
  return ::ceilf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> floor(narrow_float<Format> x) {
  return ::floorf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> rint(narrow_float<Format> x) {
  return ::rintf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> sqrt(narrow_float<Format> x) {
  return ::sqrtf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> rsqrt(narrow_float<Format> x) {
#if defined(__CUDA_ARCH__)
  return ::rsqrtf(x);
#else
  return 1.0F / ::sqrtf(x);
#endif
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> reciprocal(narrow_float<Format> x) {
  return 1.0F / static_cast<float>(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> log(narrow_float<Format> x) {
  return ::logf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> log2(narrow_float<Format> x) {
  return ::log2f(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> log10(narrow_float<Format> x) {
  return ::log10f(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> exp(narrow_float<Format> x) {
  return ::expf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> exp2(narrow_float<Format> x) {
  return ::exp2f(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> exp10(narrow_float<Format> x) {
  return ::exp10f(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> sin(narrow_float<Format> x) {
  return ::sinf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> cos(narrow_float<Format> x) {
  return ::cosf(x);
}

template <class Format>
LANEFOLD_HOST_DEVICE narrow_float<Format> tanh(narrow_float<Format> x) {
  return ::tanhf(x);
}

}  // namespace detail

using detail::ceil, detail::floor, detail::rint, detail::trunc;
using detail::cos, detail::sin, detail::tanh;
using detail::exp, detail::exp10, detail::exp2, detail::log, detail::log10, detail::log2;
using detail::reciprocal, detail::rsqrt, detail::sqrt;

}  // namespace lanefold
