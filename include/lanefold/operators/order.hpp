// The one order that sorts, searches and bins share.
#pragma once

#include <lanefold/operators/function_objects.hpp>

namespace lanefold::detail {

// What two real numbers of different types are compared in, unless both are integers.
template <class A, class B>
using real_for =
    conditional<!is_integer<A> && !is_integer<B> && sizeof(A) <= 4 && sizeof(B) <= 4, float, double>;

// a <= b, by value even between signed and unsigned integers. False for NaN.
template <class A, class B>
LANEFOLD_HOST_DEVICE bool is_at_most(const A& a, const B& b) {
  if constexpr (sizeof(A) > 8 || sizeof(B) > 8) {
    return less_equal{}(a, b);
  } else if constexpr (!is_integer<A> || !is_integer<B>) {
    return detail::convert<real_for<A, B>>(a) <= detail::convert<real_for<A, B>>(b);
  } else {
    const bool a_is_negative = is_signed_integer<A> && static_cast<int64>(a) < 0;
    const bool b_is_negative = is_signed_integer<B> && static_cast<int64>(b) < 0;
    return a_is_negative != b_is_negative ? a_is_negative : static_cast<uint64>(a) <= static_cast<uint64>(b);
  }
}

// a < b, with NaN above every number, also as a field of a zip's item. Only numbers may differ in type.
template <class A, class B>
LANEFOLD_HOST_DEVICE bool is_below(const A& a, const B& b) {
  if constexpr (is_same<A, B>) {
    return detail::beats<false>(b, a);
  } else {
    return !is_at_most(b, a) && is_at_most(a, a);
  }
}

// The built-in orders put NaN above every number, which makes them the strict weak orders that a sort needs.
LANEFOLD_CALLS_USER_CODE
template <class Side, class Less, class A, class B>
LANEFOLD_HOST_DEVICE bool goes_before(const Less& order, const A& a, const B& b) {
  if constexpr (is_one_of<Less, less, greater> &&
                ((is_number<A> && is_number<B>) || (is_same<A, B> && is_zip_item<A>))) {
    return is_same<Less, less> ? detail::is_below(a, b) : detail::is_below(b, a);
  } else {
    return Side::test(order, a, b);
  }
}

}  // namespace lanefold::detail
