// The type that a scan or reduce accumulates in. Absent types are void.
#pragma once

#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

template <class Given, class Op, class Input, class Init, class Output, class Total>
constexpr auto choose_accumulator() {
  using function = unmarked_type<Op>;
  using first_value = conditional<is_same<Init, void>, Input, Init>;
  if constexpr (!is_same<Given, void>) {
    return type_tag<Given>{};
  } else if constexpr (requires { typename function::result_type; }) {
    return type_tag<plain<typename function::result_type>>{};
  } else if constexpr (is_number<first_value>) {
    constexpr number chosen = accumulator_number(number_of<Input>(), number_of<Init>(), number_of<Output>(),
                                                 number_of<Total>(), widens_accumulator<function>);
    return type_tag<number_type<chosen.kind, chosen.bytes, Input, Init, Output, Total>>{};
  } else {
    return type_tag<first_value>{};
  }
}

template <class... Types>
using accumulator_type = typename decltype(choose_accumulator<Types...>())::type;

}  // namespace lanefold::detail
