// Which operators are known not to be associative, so that no scan or reduce can take them.
#pragma once

#include <lanefold/operators/standard.hpp>

namespace lanefold::detail {

// The built-in that Op stands for, whatever its operands, or else Op.
template <class Op, class Operand, class Result>
constexpr type_tag<Op> built_in_behind(type_tag<typed_built_in<Op, Operand, Result>>) {
  return {};
}

template <class Op>
constexpr auto built_in_behind(type_tag<Op>) {
  if constexpr (requires(const Op* op) { dictionary_for<Op>::type::name(op); }) {
    return decltype(dictionary_for<Op>::type::name(declval<const Op*>())){};
  } else {
    return type_tag<Op>{};
  }
}

template <class Op>
using built_in_type = typename decltype(built_in_behind(type_tag<Op>{}))::type;

template <class Op, class T>
inline constexpr bool is_not_associative = is_never_associative<built_in_type<Op>, T>;
template <class Op, class Operand, class Result, class T>
inline constexpr bool is_not_associative<typed_built_in<Op, Operand, Result>, T> =
    is_never_associative<Op, Operand>;

}  // namespace lanefold::detail
