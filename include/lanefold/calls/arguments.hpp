// Turns what a caller passes into the parts of a job.
#pragma once

#include <lanefold/core/standard_library.hpp>
#include <type_traits>

#include <lanefold/algorithms/framework/counted/job.hpp>
#include <lanefold/backends/buffer_checks.hpp>
#include <lanefold/core/options.hpp>
#include <lanefold/iterators/constant.hpp>
#include <lanefold/iterators/discard.hpp>
#include <lanefold/operators/properties.hpp>
#include <lanefold/operators/standard.hpp>

namespace lanefold::detail {

// The iterators of vectors, arrays and spans become pointers.
template <class Iterator>
auto native_iterator(const Iterator& iterator) {
  if constexpr (lowered_iterator<Iterator>) {
    return native_iterator(lowering<Iterator>::lower(iterator));
  } else if constexpr (!own_iterator<Iterator> && std::contiguous_iterator<Iterator>) {
    return std::to_address(iterator);
  } else {
    return iterator;
  }
}

// Inputs are pointers to const, so that `int*` and `const int*` share their kernels.
template <class Iterator>
auto native_input(const Iterator& iterator) {
  auto native = native_iterator(iterator);
  if constexpr (is_pointer<decltype(native)>) {
    return static_cast<const std::remove_pointer_t<decltype(native)>*>(native);
  } else {
    return native;
  }
}

template <class Iterator>
using input_type = decltype(native_input(declval<Iterator>()));
template <class Iterator>
using output_type = decltype(native_iterator(declval<Iterator>()));
template <class Op>
using operator_type = decltype(native_operator(declval<Op>()));

template <class Value>
auto native_init(const Value& value) {
  return constant_iterator<Value>(value);
}

template <class Iterator>
auto native_init(const future<Iterator>& init) {
  return native_input(init.source);
}

template <class Iterator>
auto native_init(const per_segment<Iterator>& inits) {
  return per_segment<input_type<Iterator>>(native_input(inits.source));
}

inline no_init_t native_init(no_init_t none) { return none; }

template <class Count>
inline constexpr bool is_count = integer_like<Count>;
template <class Iterator>
inline constexpr bool is_count<future_count<Iterator>> =
    access::is_readable<Iterator>() && is_integer<value_of<Iterator>>;

inline int64 bound_of(int64 count) { return count; }
inline fixed_count source_of(int64) { return {}; }

template <class Iterator>
int64 bound_of(const future_count<Iterator>& count) {
  return count.bound;
}

template <class Iterator>
auto source_of(const future_count<Iterator>& count) {
  return native_input(count.source);
}

template <class T>
inline constexpr bool is_total_option = false;
template <class Iterator>
inline constexpr bool is_total_option<total<Iterator>> = true;

template <class T>
inline constexpr bool is_accumulator_option = false;
template <class T>
inline constexpr bool is_accumulator_option<accumulator_t<T>> = true;

template <class T>
inline constexpr bool is_key_equal_option = false;
template <class Equal>
inline constexpr bool is_key_equal_option<key_equal<Equal>> = true;

template <class T>
inline constexpr bool is_option = is_total_option<T> || is_accumulator_option<T> || is_key_equal_option<T> ||
                                  is_one_of<T, scratch, reverse_t>;

inline equal_to key_equal_among() { return {}; }

template <class First, class... Rest>
auto key_equal_among(const First& first, const Rest&... rest) {
  if constexpr (is_key_equal_option<First>) {
    return native_operator(first.equal);
  } else {
    return key_equal_among(rest...);
  }
}

inline discard_iterator total_among() { return {}; }

template <class First, class... Rest>
auto total_among(const First& first, const Rest&... rest) {
  if constexpr (is_total_option<First>) {
    return native_iterator(first.destination);
  } else {
    return total_among(rest...);
  }
}

inline caller_scratch scratch_among() { return {}; }

template <class First, class... Rest>
caller_scratch scratch_among(const First& first, const Rest&... rest) {
  if constexpr (is_same<First, scratch>) {
    return {first.data, first.bytes};
  } else {
    return scratch_among(rest...);
  }
}

// The type is void if there is none.
template <class... Options>
struct accumulator_among : type_tag<void> {};
template <class First, class... Rest>
struct accumulator_among<First, Rest...> : accumulator_among<Rest...> {};
template <class T, class... Rest>
struct accumulator_among<accumulator_t<T>, Rest...> : type_tag<T> {};

}  // namespace lanefold::detail
