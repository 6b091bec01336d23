// The order that a sort or a search is given, as its kernel takes it.
#pragma once

#include <lanefold/calls/arguments.hpp>
#include <lanefold/calls/mistakes.hpp>
#include <lanefold/operators/order.hpp>

namespace lanefold::detail {

// Such as std::less<double> over other keys than doubles.
template <class Op, class Operand>
struct converting_order {
  template <class A, class B>
    requires is_convertible<Operand, A> && is_convertible<Operand, B>
  LANEFOLD_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    const auto left = detail::convert<Operand>(a);
    const auto right = detail::convert<Operand>(b);
    return is_same<Op, less> ? detail::is_below(left, right) : detail::is_below(right, left);
  }
};

template <class Key, class Less>
struct order_for : type_tag<Less> {};

// std::less<float> must give NaN its place, as std::less<> does.
template <class Key, class Op, class Operand>
  requires is_one_of<Op, less, greater>
struct order_for<Key, typed_built_in<Op, Operand, bool>>
    : type_tag<conditional<is_same<Key, Operand>, Op, converting_order<Op, Operand>>> {};

// Key is void in a search, whose items and queries may differ in type.
template <class Key, class Less>
using order_type = typename order_for<Key, operator_type<Less>>::type;

template <class Key, class Less>
order_type<Key, Less> native_order(const Less& order) {
  if constexpr (is_same<order_type<Key, Less>, operator_type<Less>>) {
    return native_operator(order);
  } else {
    return {};
  }
}

// A built-in order also takes complex numbers, which have no `<`.
template <mistake Unfit, class Less, class A, class B>
constexpr mistake find_order_mistake() {
  if constexpr (is_built_in_order<Less, A, B>) {
    return mistake::none;
  } else {
    return find_test_mistake<Unfit, Less, A, B>();
  }
}

}  // namespace lanefold::detail
