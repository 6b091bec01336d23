// Everything that one for_each reads and writes.
#pragma once

#include <lanefold/iterators/access.hpp>

namespace lanefold::detail {

template <class Method, class Item>
inline constexpr bool has_value_parameter = false;
template <class Result, class Class, class Item>
inline constexpr bool has_value_parameter<Result (Class::*)(Item) const, Item> = true;
template <class Result, class Class, class Item>
inline constexpr bool has_value_parameter<Result (Class::*)(Item) const noexcept, Item> = true;

// This holds only for a function with one call operator. Even a const reference would tell it where its item
// lies.
template <class Function, class Item>
concept takes_by_value = has_value_parameter<decltype(&Function::operator()), Item>;

// Unless it GivesCopies, the function gets the items themselves.
template <bool GivesCopies, class In, class Function>
struct for_each_job {
  In in;
  Function function;
};

// Generated items gain nothing from packets, and more threads share the function's work without them.
LANEFOLD_HOST_DEVICE constexpr int for_each_packet_length(packet_facts input) {
  return input.leaf_bytes > 0 ? input.length : 1;
}

}  // namespace lanefold::detail
