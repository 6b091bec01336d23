// How a built-in operator treats its operands. Each operator supplies only `apply`, its bare expression.
#pragma once

#include <lanefold/items/convert.hpp>

namespace lanefold::detail {

enum class operator_kind {
  wrapping,    // Arithmetic that is done on unsigned integers, where overflow is defined.
  arithmetic,  // Other arithmetic, and bitwise operators.
  selecting,   // Gives one of its operands.
  testing,     // Gives a bool.
};

struct not_applicable {};

// The only way to an operator's private `apply`, which by itself neither wraps nor converts.
struct bare_expression {
  template <class Op, class... Operands>
  static LANEFOLD_HOST_DEVICE auto of(const Operands&... operands) -> decltype(Op::apply(operands...)) {
    return Op::apply(operands...);
  }
};

template <class Op, class... Operands>
concept applies_to = requires(const Operands&... operands) { bare_expression::of<Op>(operands...); };

// Small integers are promoted as in C++, and 16-bit floats to float.
template <class Number>
using promoted = conditional<is_narrow_float<Number>, float,
                             conditional<is_integer<Number> && sizeof(Number) < 4, int, Number>>;

template <class Number>
using wrapping = conditional<is_integer<Number> && sizeof(Number) <= 8,
                             conditional<sizeof(Number) == 8, uint64, uint32>, Number>;

template <class Op, operator_kind Kind, class... Numbers>
LANEFOLD_HOST_DEVICE auto evaluate_numbers(const Numbers&... operands) {
  using common_type = typename common<Numbers...>::type;
  using exact = own_number_type<promoted<common_type>>;
  using working = conditional<Kind == operator_kind::wrapping, wrapping<exact>, exact>;
  if constexpr (!applies_to<Op, conditional<true, working, Numbers>...>) {
    return not_applicable{};
  } else {
    const auto result =
        bare_expression::of<Op>(detail::convert<working>(detail::convert<exact>(operands))...);
    if constexpr (Kind == operator_kind::testing) {
      return result;
    } else if constexpr (Kind == operator_kind::selecting) {
      return detail::convert<common_type>(result);
    } else {
      return detail::convert<promoted<common_type>>(result);
    }
  }
}

template <class Op, operator_kind Kind, class First, class... Rest>
LANEFOLD_HOST_DEVICE auto evaluate(const First& first, const Rest&... rest);

template <class Op, operator_kind Kind, int Index, class... Tuples>
LANEFOLD_HOST_DEVICE auto evaluate_field(const Tuples&... operands) {
  return detail::evaluate<Op, Kind>(get<Index>(operands)...);
}

// The fields of a result, in the type of the operands. Between records of two types neither is sure to hold
// them, so they stay a tuple.
template <class First, class... Rest, class Fields>
LANEFOLD_HOST_DEVICE auto as_operands(const Fields& fields) {
  if constexpr ((is_same<First, Rest> && ...)) {
    return detail::convert<First>(fields);
  } else {
    return fields;
  }
}

template <class Op, operator_kind Kind, int... Indices, class... Records>
LANEFOLD_HOST_DEVICE auto evaluate_fields(index_list<Indices...>, const Records&... operands) {
  const auto fields = tuple_of(evaluate_field<Op, Kind, Indices>(fields_of(operands)...)...);
  if constexpr ((is_same<field_type<Indices, plain<decltype(fields)>>, not_applicable> || ...)) {
    return not_applicable{};
  } else {
    return detail::as_operands<Records...>(fields);
  }
}

template <class Op, operator_kind Kind, class First, class... Rest>
LANEFOLD_HOST_DEVICE auto evaluate(const First& first, const Rest&... rest) {
  constexpr bool is_arithmetic = Kind == operator_kind::wrapping || Kind == operator_kind::arithmetic;
  if constexpr (is_number<First> && (is_number<Rest> && ...)) {
    return evaluate_numbers<Op, Kind>(first, rest...);
  } else if constexpr (applies_to<Op, First, Rest...>) {
    return bare_expression::of<Op>(first, rest...);
  } else if constexpr (is_arithmetic && field_count<First> > 0 &&
                       ((field_count<Rest> == field_count<First>) && ...)) {
    return evaluate_fields<Op, Kind>(make_index_list<field_count<First>>{}, first, rest...);
  } else {
    return not_applicable{};
  }
}

template <class Op, operator_kind Kind, class... Operands>
concept evaluates = !is_same<decltype(detail::evaluate<Op, Kind>(declval<Operands>()...)), not_applicable>;

// Numbers meet in their common type, other types use their own operator, and arithmetic on records that
// have none goes field by field.
template <class Op, operator_kind Kind>
struct built_in {
  template <class... Operands>
    requires(sizeof...(Operands) == 1 || sizeof...(Operands) == 2) && evaluates<Op, Kind, Operands...>
  LANEFOLD_HOST_DEVICE auto operator()(const Operands&... operands) const {
    return detail::evaluate<Op, Kind>(operands...);
  }
};

}  // namespace lanefold::detail
