// The built-in operators: those of <functional>, and minimum and maximum. Integer arithmetic wraps and
// never traps.
#pragma once

#include <lanefold/operators/built_in.hpp>

namespace lanefold {

struct plus : detail::built_in<plus, detail::operator_kind::wrapping> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a + b) {
    return a + b;
  }
};

struct minus : detail::built_in<minus, detail::operator_kind::wrapping> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a - b) {
    return a - b;
  }
};

struct multiplies : detail::built_in<multiplies, detail::operator_kind::wrapping> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a * b) {
    return a * b;
  }
};

struct negate : detail::built_in<negate, detail::operator_kind::wrapping> {
  template <class A>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a) -> decltype(-a) {
    return -a;
  }
};

// An integer divided by zero gives zero, as in NumPy.
struct divides : detail::built_in<divides, detail::operator_kind::arithmetic> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a / b) {
    if constexpr (detail::is_integer<A> && detail::is_integer<B>) {
      if (b == 0) return 0;
      if (detail::is_signed_integer<B> && b == B(-1)) return negate{}(a);
    }
    return a / b;
  }
};

struct modulus : detail::built_in<modulus, detail::operator_kind::arithmetic> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a % b) {
    if constexpr (detail::is_integer<A> && detail::is_integer<B>) {
      if (b == 0 || (detail::is_signed_integer<B> && b == B(-1))) return 0;
    }
    return a % b;
  }
};

struct bit_and : detail::built_in<bit_and, detail::operator_kind::arithmetic> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a & b) {
    return a & b;
  }
};

struct bit_or : detail::built_in<bit_or, detail::operator_kind::arithmetic> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a | b) {
    return a | b;
  }
};

struct bit_xor : detail::built_in<bit_xor, detail::operator_kind::arithmetic> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a ^ b) {
    return a ^ b;
  }
};

struct bit_not : detail::built_in<bit_not, detail::operator_kind::arithmetic> {
  template <class A>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a) -> decltype(~a) {
    return ~a;
  }
};

struct equal_to : detail::built_in<equal_to, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a == b) {
    return a == b;
  }
};

struct not_equal_to : detail::built_in<not_equal_to, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a != b) {
    return a != b;
  }
};

struct less : detail::built_in<less, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a < b) {
    return a < b;
  }
};

struct less_equal : detail::built_in<less_equal, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a <= b) {
    return a <= b;
  }
};

struct greater : detail::built_in<greater, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a > b) {
    return a > b;
  }
};

struct greater_equal : detail::built_in<greater_equal, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a >= b) {
    return a >= b;
  }
};

struct logical_and : detail::built_in<logical_and, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a && b) {
    return a && b;
  }
};

struct logical_or : detail::built_in<logical_or, detail::operator_kind::testing> {
  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a || b) {
    return a || b;
  }
};

struct logical_not : detail::built_in<logical_not, detail::operator_kind::testing> {
  template <class A>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a) -> decltype(!a) {
    return !a;
  }
};

// The left operand wins a tie, and NaN is carried on.
struct minimum : detail::built_in<minimum, detail::operator_kind::selecting> {
  template <class T>
    requires requires(const T& x) { x < x; }
  static LANEFOLD_HOST_DEVICE T apply(const T& a, const T& b) {
    if constexpr (detail::is_number<T>) {
      return a <= b || a != a ? a : b;
    } else {
      return b < a ? b : a;
    }
  }
};

struct maximum : detail::built_in<maximum, detail::operator_kind::selecting> {
  template <class T>
    requires requires(const T& x) { x < x; }
  static LANEFOLD_HOST_DEVICE T apply(const T& a, const T& b) {
    if constexpr (detail::is_number<T>) {
      return a >= b || a != a ? a : b;
    } else {
      return a < b ? b : a;
    }
  }
};

struct identity {
  template <class T>
  LANEFOLD_HOST_DEVICE T operator()(const T& value) const {
    return value;
  }
};

// Permits an algorithm to reorder the operands of `op`. Results stay reproducible.
template <class Op>
struct commutative {
  Op op;

  LANEFOLD_HOST_DEVICE explicit commutative(Op unmarked) : op(unmarked) {}
};

}  // namespace lanefold
