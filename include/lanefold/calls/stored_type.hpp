// What an output does with the values that it is given, where its value type does not say.
#pragma once

#include <lanefold/iterators/discard.hpp>
#include <lanefold/iterators/transform_output.hpp>
#include <lanefold/iterators/zip.hpp>

namespace lanefold::detail {

// The values go to a function. Parameter is void unless that declares it.
template <class Parameter>
struct passed_on {};

template <class Result, class Parameter>
type_tag<plain<Parameter>> parameter_tag(Result (*)(Parameter));
template <class Result, class Function, class Parameter>
type_tag<plain<Parameter>> parameter_tag(Result (Function::*)(Parameter));
template <class Result, class Function, class Parameter>
type_tag<plain<Parameter>> parameter_tag(Result (Function::*)(Parameter) const);

// nvcc's host pass does not see the parameters of a `__device__` lambda, and both passes must agree.
template <class Function>
constexpr auto declared_parameter() {
  if constexpr (!is_device_lambda<Function>) {
    if constexpr (requires(Function pointer) { parameter_tag(pointer); }) {
      return decltype(parameter_tag(declval<Function>())){};
    } else if constexpr (requires { parameter_tag(&Function::operator()); }) {
      return decltype(parameter_tag(&Function::operator())){};
    } else {
      return type_tag<void>{};
    }
  } else {
    return type_tag<void>{};
  }
}

template <class Out>
struct stored_by : type_tag<conditional<is_same<value_of<Out>, void>, passed_on<void>, value_of<Out>>> {};

// The value type, `discarded`, a `passed_on`, or a tuple of these.
template <class Out>
using stored_type = typename stored_by<Out>::type;

template <class Out>
concept own_write_only_iterator = own_iterator<Out> && is_same<value_of<Out>, void>;

template <class Out>
struct stored_under : type_tag<discarded> {};
template <template <class...> class Adaptor, class Base, class... Others>
struct stored_under<Adaptor<Base, Others...>> : stored_by<Base> {};
template <class First, class... Rest>
struct stored_under<zip_iterator<First, Rest...>>
    : type_tag<tuple<stored_type<First>, stored_type<Rest>...>> {};
template <class Base, class Function>
struct stored_under<transform_output_iterator<Base, Function>>
    : type_tag<passed_on<typename decltype(declared_parameter<Function>())::type>> {};

template <own_write_only_iterator Out>
struct stored_by<Out> : stored_under<Out> {};

template <class Stored, class Value>
constexpr bool is_narrowed();

template <class Stored, class Value, int... Indices>
constexpr bool is_any_field_narrowed(index_list<Indices...>) {
  return (is_narrowed<field_type<Indices, fields_type<Stored>>, field_type<Indices, fields_type<Value>>>() ||
          ...);
}

// Whether some Value would change in being stored.
template <class Stored, class Value>
constexpr bool is_narrowed() {
  if constexpr (is_number<Stored> && is_number<Value>) {
    return !holds_every(number_of<Stored>(), number_of<Value>());
  } else if constexpr (field_by_field<Stored, Value>) {
    return is_any_field_narrowed<Stored, Value>(make_index_list<field_count<Value>>{});
  } else {
    return false;
  }
}

}  // namespace lanefold::detail
