// The built-in operators of <functional>, minimum and maximum, and `commutative`.
#pragma once

#include <lanefold/operators/built_in.hpp>

namespace lanefold {

class plus : public detail::built_in<plus, detail::operator_kind::wrapping> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a + b) {
    return a + b;
  }

#if defined(__CUDA_ARCH__)
  // These never fuse with a multiplication in an iterator, which would change the bits of a sum.
  template <class T>
    requires detail::is_one_of<T, float, double>
  static LANEFOLD_HOST_DEVICE T apply(const T& a, const T& b) {
    if constexpr (detail::is_same<T, float>) {
      return __fadd_rn(a, b);
    } else {
      return __dadd_rn(a, b);
    }
  }
#endif
};

class minus : public detail::built_in<minus, detail::operator_kind::wrapping> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a - b) {
    return a - b;
  }
};

class multiplies : public detail::built_in<multiplies, detail::operator_kind::wrapping> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a * b) {
    return a * b;
  }
};

class negate : public detail::built_in<negate, detail::operator_kind::wrapping> {
  friend detail::bare_expression;

  template <class A>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a) -> decltype(-a) {
    return -a;
  }
};

// An integer divided by zero gives zero, as in NumPy.
class divides : public detail::built_in<divides, detail::operator_kind::arithmetic> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a / b) {
    if constexpr (detail::is_integer<A> && detail::is_integer<B>) {
      if (b == 0) return 0;
      if (detail::is_signed_integer<B> && b == B(-1)) return negate{}(a);
    }
    return a / b;
  }
};

class modulus : public detail::built_in<modulus, detail::operator_kind::arithmetic> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a % b) {
    if constexpr (detail::is_integer<A> && detail::is_integer<B>) {
      if (b == 0 || (detail::is_signed_integer<B> && b == B(-1))) return 0;
    }
    return a % b;
  }
};

class bit_and : public detail::built_in<bit_and, detail::operator_kind::arithmetic> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a & b) {
    return a & b;
  }
};

class bit_or : public detail::built_in<bit_or, detail::operator_kind::arithmetic> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a | b) {
    return a | b;
  }
};

class bit_xor : public detail::built_in<bit_xor, detail::operator_kind::arithmetic> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a ^ b) {
    return a ^ b;
  }
};

class bit_not : public detail::built_in<bit_not, detail::operator_kind::arithmetic> {
  friend detail::bare_expression;

  template <class A>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a) -> decltype(~a) {
    return ~a;
  }
};

class equal_to : public detail::built_in<equal_to, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a == b) {
    return a == b;
  }
};

class not_equal_to : public detail::built_in<not_equal_to, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a != b) {
    return a != b;
  }
};

class less : public detail::built_in<less, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a < b) {
    return a < b;
  }
};

class less_equal : public detail::built_in<less_equal, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a <= b) {
    return a <= b;
  }
};

class greater : public detail::built_in<greater, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a > b) {
    return a > b;
  }
};

class greater_equal : public detail::built_in<greater_equal, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a >= b) {
    return a >= b;
  }
};

class logical_and : public detail::built_in<logical_and, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a && b) {
    return a && b;
  }
};

class logical_or : public detail::built_in<logical_or, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A, class B>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a, const B& b) -> decltype(a || b) {
    return a || b;
  }
};

class logical_not : public detail::built_in<logical_not, detail::operator_kind::testing> {
  friend detail::bare_expression;

  template <class A>
  static LANEFOLD_HOST_DEVICE auto apply(const A& a) -> decltype(!a) {
    return !a;
  }
};

namespace detail {

// Whether `challenger` is strictly better. NaN beats every number, also as a field of a zip's item.
template <bool PrefersSmaller, int Field = 0, class T>
LANEFOLD_HOST_DEVICE bool beats(const T& challenger, const T& holder) {
  if constexpr (fundamental_number<T> || is_narrow_float<T>) {
    const bool holder_stays = PrefersSmaller ? holder <= challenger : holder >= challenger;
    return !holder_stays && holder == holder;
  } else if constexpr (!is_zip_item<T> || foreign_tuple<T>) {
    return PrefersSmaller ? challenger < holder : holder < challenger;
  } else if constexpr (Field == field_count<T>) {
    return false;
  } else {
    const auto of_challenger = get<Field>(fields_of(challenger));
    const auto of_holder = get<Field>(fields_of(holder));
    if (detail::beats<PrefersSmaller>(of_challenger, of_holder)) return true;
    if (detail::beats<PrefersSmaller>(of_holder, of_challenger)) return false;
    return detail::beats<PrefersSmaller, Field + 1>(challenger, holder);
  }
}

}  // namespace detail

// The left operand wins a tie, and NaN is carried on.
class minimum : public detail::built_in<minimum, detail::operator_kind::selecting> {
  friend detail::bare_expression;

  template <class T>
    requires requires(const T& x) { x < x; }
  static LANEFOLD_HOST_DEVICE T apply(const T& a, const T& b) {
    return detail::beats<true>(b, a) ? b : a;
  }
};

class maximum : public detail::built_in<maximum, detail::operator_kind::selecting> {
  friend detail::bare_expression;

  template <class T>
    requires requires(const T& x) { x < x; }
  static LANEFOLD_HOST_DEVICE T apply(const T& a, const T& b) {
    return detail::beats<false>(b, a) ? b : a;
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

namespace detail {

// Between truth values, == and != are associative.
template <class Op, class T>
inline constexpr bool is_never_associative =
    is_one_of<Op, minus, divides, modulus, less, less_equal, greater, greater_equal> ||
    (is_one_of<Op, equal_to, not_equal_to> && !is_same<T, bool>);

}  // namespace detail
}  // namespace lanefold
