// The sum of two numbers that are kept as their logarithms.
#pragma once

#include <lanefold/operators/built_in.hpp>

namespace lanefold {
namespace detail {

// On a GPU the absolute error is below 2^-22 for x <= 0, at a quarter of the instructions of expf.
LANEFOLD_HOST_DEVICE float exp_of_negative(float x) {
#if defined(__CUDA_ARCH__)
  constexpr float log2_of_e = 1.44269504F;
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x * log2_of_e));
  return power;
#else
  return __builtin_expf(x);
#endif
}

// A minimax polynomial for log(1 + x) on [0, 1], with a relative error of 3.4e-8 before rounding. It saves
// the range reduction of log1pf.
LANEFOLD_HOST_DEVICE float log1p_of_fraction(float x) {
  float series = 0.0053648166F;
  series = series * x - 0.030065764F;
  series = series * x + 0.07920449F;
  series = series * x - 0.13753799F;
  series = series * x + 0.19153653F;
  series = series * x - 0.24857163F;
  series = series * x + 0.33321324F;
  series = series * x - 0.49999648F;
  return (series * x) * x + x;
}

// log(1 + exp(x)) for x <= 0.
LANEFOLD_HOST_DEVICE float softplus_of_negative(float x) { return log1p_of_fraction(exp_of_negative(x)); }

LANEFOLD_HOST_DEVICE double softplus_of_negative(double x) {
#if defined(__CUDA_ARCH__)
  return ::log1p(::exp(x));
#else
  return __builtin_log1p(__builtin_exp(x));
#endif
}

}  // namespace detail

// log(exp(a) + exp(b)) of real floats, without overflow. NaN is carried on.
struct log_add_exp {
  template <detail::real_float A, detail::real_float B>
  LANEFOLD_HOST_DEVICE auto operator()(const A& a, const B& b) const {
    using real = detail::promoted<typename detail::common<A, B>::type>;
    const auto left = detail::convert<real>(a);
    const auto right = detail::convert<real>(b);
    const real high = left > right ? left : right;
    const real low = left > right ? right : left;
    // Two equal infinities have no difference.
    const real gap = left == right ? real{0} : low - high;
    return high + detail::softplus_of_negative(gap);
  }

  template <detail::real_float T>
  static LANEFOLD_HOST_DEVICE T identity() {
    return detail::convert<T>(detail::bit_cast<float>(detail::float_sign | detail::float_infinity));
  }
};

}  // namespace lanefold
