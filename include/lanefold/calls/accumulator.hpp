// The type that a scan or reduce accumulates in. Absent types are void.
#pragma once

#include <lanefold/calls/stored_type.hpp>
#include <lanefold/core/call.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

template <class Result, class Operand>
type_tag<plain<Operand>> operand_tag(Result (*)(Operand, Operand));
template <class Result, class Function, class Operand>
type_tag<plain<Operand>> operand_tag(Result (Function::*)(Operand, Operand));
template <class Result, class Function, class Operand>
type_tag<plain<Operand>> operand_tag(Result (Function::*)(Operand, Operand) const);

template <class Result, class Function, class... Parameters>
type_tag<plain<Result>> result_tag(Result (Function::*)(Parameters...) const);

// nvcc's host pass sees at most the return type of a `__device__` lambda, and both passes must agree.
template <class Lambda, class Input>
constexpr auto declared_by_device_lambda() {
  if constexpr (has_hidden_signature<Lambda>) {
    return type_tag<void>{};
  } else if constexpr (requires { result_tag(&Lambda::operator()); }) {
    return decltype(result_tag(&Lambda::operator())){};
  } else {
    return type_tag<result_of<Lambda, Input, Input>>{};
  }
}

// What an operator declares: its `result_type`, or else the one type of its two parameters.
template <class Function, class Input>
constexpr auto declared_type() {
  if constexpr (is_device_lambda<Function>) {
    return declared_by_device_lambda<Function, Input>();
  } else if constexpr (requires { typename Function::result_type; }) {
    return type_tag<plain<typename Function::result_type>>{};
  } else if constexpr (requires(Function pointer) { operand_tag(pointer); }) {
    return decltype(operand_tag(declval<Function>())){};
  } else if constexpr (requires { operand_tag(&Function::operator()); }) {
    return decltype(operand_tag(&Function::operator())){};
  } else {
    return type_tag<void>{};
  }
}

template <bool Widens, class Input, class Init, class Output, class Total>
constexpr auto accumulator_of_values();

// A function's parameter stands for the output. One that is unknown, or a float, must not make integers wrap
// or round.
template <class Stored>
struct counted_output : type_tag<Stored> {};
template <class Parameter>
struct counted_output<passed_on<Parameter>> : type_tag<conditional<is_integer<Parameter>, Parameter, int64>> {
};

template <class Stored>
inline constexpr bool is_passed_on = false;
template <class Parameter>
inline constexpr bool is_passed_on<passed_on<Parameter>> = true;

template <int Index, class Record, int Fields>
constexpr auto field_or_void() {
  if constexpr (is_passed_on<Record>) {
    return type_tag<passed_on<void>>{};
  } else if constexpr (field_count<Record> == Fields) {
    return type_tag<field_type<Index, fields_type<Record>>>{};
  } else {
    return type_tag<void>{};
  }
}

template <bool Widens, class Input, class Init, class Output, class Total>
struct accumulator_by_field {
  template <int Index, class Record>
  using field = typename decltype(field_or_void<Index, Record, Input::size>())::type;

  template <int Index>
  using chosen = typename decltype(accumulator_of_values<Widens, field<Index, Input>, field<Index, Init>,
                                                         field<Index, Output>, field<Index, Total>>())::type;

  template <int... Indices>
  static constexpr auto of(index_list<Indices...>) {
    return type_tag<tuple<chosen<Indices>...>>{};
  }
};

template <bool Widens, class Input, class Init, class Output, class Total>
constexpr auto accumulator_of_values() {
  using first_value = conditional<is_same<Init, void>, Input, Init>;
  if constexpr (is_number<first_value>) {
    using output = typename counted_output<Output>::type;
    using total = typename counted_output<Total>::type;
    constexpr number chosen = accumulator_number(number_of<Input>(), number_of<Init>(), number_of<output>(),
                                                 number_of<total>(), Widens);
    return type_tag<number_type<chosen.kind, chosen.bytes, Input, Init, output, total>>{};
  } else if constexpr (own_tuple<Input> && own_tuple<first_value> &&
                       field_count<Input> == field_count<first_value>) {
    return accumulator_by_field<Widens, Input, Init, Output, Total>::of(make_index_list<Input::size>{});
  } else {
    return type_tag<first_value>{};
  }
}

// T with float in place of each 16-bit float, also in tuples.
template <class T>
struct widened : type_tag<conditional<is_narrow_float<T>, float, T>> {};
template <template <class...> class Tuple, class... Fields>
  requires is_zip_item<Tuple<Fields...>>
struct widened<Tuple<Fields...>> : type_tag<Tuple<typename widened<Fields>::type...>> {};

// Arithmetic on a struct with no operator of its own goes field by field, and so can go through a tuple.
template <class Op, class T, class Output>
constexpr auto widened_for() {
  if constexpr (is_one_of<Op, minimum, maximum>) {
    return type_tag<T>{};  // They round nothing.
  } else if constexpr (widens_accumulator<Op> && !is_zip_item<T> && !is_passed_on<Output> &&
                       field_count<T> > 0 && !applies_to<Op, T, T>) {
    using fields = typename widened<fields_type<T>>::type;
    return type_tag<conditional<is_same<fields, fields_type<T>>, T, fields>>{};
  } else {
    return type_tag<typename widened<T>::type>{};
  }
}

// The fields of an affine map meet in their common type. A struct that goes to a function must stay one.
template <class Op, class T, class Output>
constexpr auto balanced_for() {
  if constexpr (!is_same<Op, compose_affine>) {
    return type_tag<T>{};
  } else if constexpr (!affine_numbers_of<T>().exist() || (!is_zip_item<T> && is_passed_on<Output>)) {
    return type_tag<T>{};
  } else {
    constexpr affine_numbers chosen = affine_numbers_of<T>().accumulated();
    using a = record_field<0, T>;
    using b = record_field<1, T>;
    using fields = tuple<number_type<chosen.factor.kind, chosen.factor.bytes, a, b>,
                         number_type<chosen.offset.kind, chosen.offset.bytes, b, a>>;
    return type_tag<conditional<is_same<fields, fields_type<T>>, T, fields>>{};
  }
}

// One number's type stands for every field of a zip's item.
template <class Given, class Input>
struct in_every_field : type_tag<Given> {};
template <class Given, class... Fields>
  requires is_number<Given>
struct in_every_field<Given, tuple<Fields...>>
    : type_tag<tuple<typename in_every_field<Given, Fields>::type...>> {};

template <class Given, class Marked, class Input, class Init, class Output, class Total>
constexpr auto choose_accumulator() {
  using op = unmarked_type<Marked>;
  using declared = typename decltype(declared_type<op, Input>())::type;
  if constexpr (is_logical<op> && is_number<Input> && (is_same<Given, void> || is_number<Given>)) {
    return type_tag<bool>{};
  } else if constexpr (!is_same<Given, void>) {
    return in_every_field<Given, Input>{};
  } else if constexpr (!is_same<declared, void>) {
    return type_tag<declared>{};
  } else {
    using of_values = decltype(accumulator_of_values<widens_accumulator<op>, Input, Init, Output, Total>());
    using wide = decltype(widened_for<op, typename of_values::type, Output>());
    return balanced_for<op, typename wide::type, Output>();
  }
}

template <class... Types>
using accumulator_type = typename decltype(choose_accumulator<Types...>())::type;

}  // namespace lanefold::detail
