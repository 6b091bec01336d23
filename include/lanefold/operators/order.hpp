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

template <class A, class B>
LANEFOLD_HOST_DEVICE bool is_below(const A& a, const B& b);

// As in NumPy, numbers with no NaN come first, then those with only an imaginary one, only a real one, and
// both. Within each group the real part decides, and then the imaginary one.
template <class Part>
LANEFOLD_HOST_DEVICE bool is_complex_below(complex<Part> a, complex<Part> b) {
  const auto group_of = [](complex<Part> z) {
    return (z.real() != z.real() ? 2 : 0) + (z.imag() != z.imag() ? 1 : 0);
  };
  if (group_of(a) != group_of(b)) return group_of(a) < group_of(b);
  if (detail::is_below(a.real(), b.real())) return true;
  return !detail::is_below(b.real(), a.real()) && detail::is_below(a.imag(), b.imag());
}

template <int Field, class Item>
LANEFOLD_HOST_DEVICE bool are_fields_below(const Item& a, const Item& b) {
  if constexpr (Field == field_count<Item>) {
    return false;
  } else {
    const auto of_a = get<Field>(fields_of(a));
    const auto of_b = get<Field>(fields_of(b));
    if (detail::is_below(of_a, of_b)) return true;
    if (detail::is_below(of_b, of_a)) return false;
    return detail::are_fields_below<Field + 1>(a, b);
  }
}

// a < b, with NaN above every number, also as a field of a zip's item. Only numbers may differ in type.
template <class A, class B>
LANEFOLD_HOST_DEVICE bool is_below(const A& a, const B& b) {
  if constexpr (complex_number<A> || complex_number<B>) {
    using both = conditional<is_same<A, B>, own_number_type<A>, complex<double>>;
    return detail::is_complex_below(detail::convert<both>(a), detail::convert<both>(b));
  } else if constexpr (!is_same<A, B>) {
    return !is_at_most(b, a) && is_at_most(a, a);
  } else if constexpr (is_zip_item<A> && !foreign_tuple<A>) {
    return detail::are_fields_below<0>(a, b);
  } else {
    return detail::beats<false>(b, a);
  }
}

// The built-in orders put NaN above every number, which makes them the strict weak orders that a sort needs.
template <class Less, class A, class B>
inline constexpr bool is_built_in_order =
    is_one_of<Less, less, greater> && ((is_number<A> && is_number<B>) || (is_same<A, B> && is_zip_item<A>));

LANEFOLD_CALLS_USER_CODE
template <class Side, class Less, class A, class B>
LANEFOLD_HOST_DEVICE bool goes_before(const Less& order, const A& a, const B& b) {
  if constexpr (is_built_in_order<Less, A, B>) {
    return is_same<Less, less> ? detail::is_below(a, b) : detail::is_below(b, a);
  } else {
    return Side::test(order, a, b);
  }
}

// It swaps the operands, so that ties stay ties and a sort stays stable.
template <class Less>
struct opposite_order {
  Less given;
};

template <class Side, class Less, class A, class B>
LANEFOLD_HOST_DEVICE bool goes_before(const opposite_order<Less>& order, const A& a, const B& b) {
  return detail::goes_before<Side>(order.given, b, a);
}

// Kernels trust the built-in orders, so those stay built in. Other keys may have a `<` but no `>`.
LANEFOLD_CALLS_USER_CODE
template <class Key, class Less>
LANEFOLD_HOST_DEVICE auto opposite_of([[maybe_unused]] const Less& order) {
  if constexpr (is_built_in_order<Less, Key, Key>) {
    return conditional<is_same<Less, less>, greater, less>{};
  } else {
    return opposite_order<Less>{order};
  }
}

}  // namespace lanefold::detail
