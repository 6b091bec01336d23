// Counts and sizes as callers give them. A plain int64 parameter would take 2.7, and make it 2.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

template <class T>
concept converts_to_int64 = requires(const T& value, void (*take)(int64)) { take(value); };

// Integers, and what stands for one: a plain enumerator, or a std::integral_constant.
template <class T>
concept integer_like = converts_to_int64<T> && requires(const T& value) { value % 2; };

class integer_argument {
 public:
  LANEFOLD_CALLS_USER_CODE
  template <converts_to_int64 Number>
  LANEFOLD_HOST_DEVICE constexpr integer_argument(const Number& number) : value_(static_cast<int64>(number)) {
    static_assert(integer_like<Number>, "lanefold: a count, length, stride or bit must be an integer");
  }

  LANEFOLD_HOST_DEVICE constexpr operator int64() const { return value_; }

 private:
  int64 value_;
};

}  // namespace lanefold::detail
