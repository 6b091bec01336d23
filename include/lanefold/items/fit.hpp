// Whether a number fits another type. One that does not is reported.
#pragma once

#include <lanefold/core/fault.hpp>
#include <lanefold/items/numbers.hpp>

namespace lanefold::detail {

template <class To, class Real>
LANEFOLD_HOST_DEVICE void report_real(Real value) {
  report({fault_kind::real_does_not_fit, 0, bit_cast<int64>(static_cast<double>(value)), 8 * sizeof(To)});
}

// Rounds towards zero. A plain cast of NaN or of a number out of range gives whatever the machine likes.
template <class Integer, class Real>
LANEFOLD_HOST_DEVICE Integer truncate_to(Real value) {
  constexpr int bits = 8 * sizeof(Integer);
  constexpr Real half_of_range = Real{2} * static_cast<Real>(Integer{1} << (bits - 2));
  constexpr Real lowest = is_signed_integer<Integer> ? -half_of_range : 0;
  // Both bounds are powers of two, and so exact, which `lowest - 1` need not be.
  if (value - lowest > -1 && value < lowest + 2 * half_of_range) return static_cast<Integer>(value);
  report_real<Integer>(value);
  return 0;
}

// For an integer that To may wrap or round. It leaves no code where To holds every Integer.
template <class To, class Integer>
LANEFOLD_HOST_DEVICE void check_integer_fits(Integer value) {
  const auto stored = static_cast<To>(value);
  if constexpr (is_integer<To>) {
    const bool keeps_sign = (stored > To{0}) == (value > Integer{0});
    if (static_cast<Integer>(stored) == value && keeps_sign) return;
  } else {
    if (static_cast<double>(stored) == static_cast<double>(value)) return;
  }
  if (value > Integer{0} && static_cast<int64>(value) <= 0) return report_real<To>(value);
  report({fault_kind::integer_does_not_fit, 0, static_cast<int64>(value), 8 * sizeof(To)});
}

}  // namespace lanefold::detail
