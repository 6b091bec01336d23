// Turns what a caller passes into the parts of a job.
#pragma once

#include <lanefold/core/standard_library.hpp>
#include <type_traits>

#include <lanefold/backends/buffer_checks.hpp>
#include <lanefold/iterators/constant.hpp>
#include <lanefold/iterators/discard.hpp>
#include <lanefold/operators/properties.hpp>
#include <lanefold/operators/standard.hpp>
#include <lanefold/options.hpp>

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

template <class Value>
auto native_init(const Value& value) {
  return constant_iterator<Value>(value);
}

template <class Iterator>
auto native_init(const future<Iterator>& init) {
  return native_input(init.source);
}

inline no_init_t native_init(no_init_t none) { return none; }

template <class T>
inline constexpr bool is_total_option = false;
template <class Iterator>
inline constexpr bool is_total_option<total<Iterator>> = true;

template <class T>
inline constexpr bool is_accumulator_option = false;
template <class T>
inline constexpr bool is_accumulator_option<accumulator_t<T>> = true;

template <class T>
inline constexpr bool is_option = is_total_option<T> || is_accumulator_option<T> || is_same<T, scratch>;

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

// void if there is none.
template <class... Options>
struct accumulator_among : type_tag<void> {};
template <class First, class... Rest>
struct accumulator_among<First, Rest...> : accumulator_among<Rest...> {};
template <class T, class... Rest>
struct accumulator_among<accumulator_t<T>, Rest...> : type_tag<T> {};

}  // namespace lanefold::detail
