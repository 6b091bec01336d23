// What algorithms may assume about an operator.
#pragma once

#include <lanefold/operators.hpp>

namespace lanefold::detail {

// The output's type joins in the choice of the accumulator.
template <class Op>
inline constexpr bool widens_accumulator =
    is_one_of<Op, plus, multiplies, log_add_exp, compose_affine, merge_moments>;

// Over numbers it accumulates truth values, so that even a fold of one item is 0 or 1.
template <class Op>
inline constexpr bool is_logical = is_one_of<Op, logical_and, logical_or>;

// The built-in has a member `identity<T>()`.
template <class Op, class T>
concept states_identity =
    is_one_of<Op, log_add_exp, compose_affine, merge_moments> && requires { Op::template identity<T>(); };

// Neither bracketing nor operand order can show in the result.
template <class Op, class T>
inline constexpr bool is_exact =
    is_integer<T> &&
    is_one_of<Op, plus, multiplies, minimum, maximum, bit_and, bit_or, bit_xor, logical_and, logical_or>;

// Whether Op adds two T as they are.
template <class Op, class T>
inline constexpr bool is_sum = is_same<Op, plus>;

template <class T>
inline constexpr bool may_hold_floats = is_number<T> ? !is_integer<T> : __is_class(T);
template <class... Fields>
inline constexpr bool may_hold_floats<tuple<Fields...>> = (may_hold_floats<Fields> || ...);

// Whether a long chain of steps could drift.
template <class Op, class T>
inline constexpr bool may_round = may_hold_floats<T> && !is_one_of<Op, minimum, maximum>;

// Not minimum and maximum of floats: their order tells zero from negative zero.
template <class Op, class T>
inline constexpr bool is_commutative =
    is_exact<Op, T> || (is_number<T> && is_one_of<Op, plus, multiplies, log_add_exp>);
template <class Op, class T>
inline constexpr bool is_commutative<commutative<Op>, T> = true;

// The function object itself, without a `commutative` mark.
template <class Op>
LANEFOLD_HOST_DEVICE const Op& unmarked(const Op& op) {
  return op;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the same expression.
}

template <class Op>
LANEFOLD_HOST_DEVICE const Op& unmarked(const commutative<Op>& marked) {
  return marked.op;
}

template <class Op>
using unmarked_type = plain<decltype(unmarked(declval<Op>()))>;

}  // namespace lanefold::detail
