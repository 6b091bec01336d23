// Built-in operators are host-and-device functions, and nvcc lets those call an item's host-only operator:
// it compiles the call to nothing. Naming the same operator in device-only code makes that an error.
#pragma once

#include <lanefold/operators/function_objects.hpp>

#if defined(__NVCC__)
namespace lanefold::detail {

template <class Op, class A>
LANEFOLD_DEVICE void name_operator(const A& a) {
  if constexpr (is_same<Op, negate>) (void)(-a);
  if constexpr (is_same<Op, bit_not>) (void)(~a);
  if constexpr (is_same<Op, logical_not>) (void)(!a);
}

template <class Op, class A, class B>
LANEFOLD_DEVICE void name_operator(const A& a, const B& b) {
  if constexpr (is_same<Op, plus>) (void)(a + b);
  if constexpr (is_same<Op, minus>) (void)(a - b);
  if constexpr (is_same<Op, multiplies>) (void)(a * b);
  if constexpr (is_same<Op, divides>) (void)(a / b);
  if constexpr (is_same<Op, modulus>) (void)(a % b);
  if constexpr (is_same<Op, bit_and>) (void)(a & b);
  if constexpr (is_same<Op, bit_or>) (void)(a | b);
  if constexpr (is_same<Op, bit_xor>) (void)(a ^ b);
  if constexpr (is_same<Op, equal_to>) (void)(a == b);
  if constexpr (is_same<Op, not_equal_to>) (void)(a != b);
  if constexpr (is_one_of<Op, less, minimum, maximum>) (void)(a < b);
  if constexpr (is_same<Op, less_equal>) (void)(a <= b);
  if constexpr (is_same<Op, greater>) (void)(a > b);
  if constexpr (is_same<Op, greater_equal>) (void)(a >= b);
  if constexpr (is_same<Op, logical_and>) (void)(a && b);
  if constexpr (is_same<Op, logical_or>) (void)(a || b);
}

template <class Op, int Field = 0, class First, class... Rest>
LANEFOLD_DEVICE void name_operators(const First& first, const Rest&... rest) {
  if constexpr (is_number<First> && (is_number<Rest> && ...)) {
    return;
  } else if constexpr (!own_tuple<First> && applies_to<Op, First, Rest...>) {
    name_operator<Op>(first, rest...);
  } else if constexpr (Field < field_count<First>) {
    name_operators<Op>(get<Field>(fields_of(first)), get<Field>(fields_of(rest))...);
    name_operators<Op, Field + 1>(first, rest...);
  }
}

template <class Op, operator_kind Kind, class... Operands>
LANEFOLD_DEVICE void require_device_code(const built_in<Op, Kind>&, const Operands&... operands) {
  name_operators<Op>(operands...);
}

}  // namespace lanefold::detail
#endif
