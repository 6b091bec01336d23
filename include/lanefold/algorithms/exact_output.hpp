// An output for counts or indices, which reports one that its items cannot hold instead of wrapping it.
#pragma once

#include <lanefold/iterators/transform_output.hpp>

namespace lanefold::detail {

template <class To>
struct cast_exactly {
  LANEFOLD_HOST_DEVICE To operator()(int64 number) const { return exact_cast<To>(number); }
};

template <class T>
inline constexpr bool holds_every_count = !is_number<T> || (is_integer<T> && sizeof(T) >= sizeof(int64));

LANEFOLD_CALLS_USER_CODE
template <class Out>
LANEFOLD_HOST_DEVICE auto exact_output(const Out& out) {
  using stored = value_of<Out>;
  if constexpr (is_same<stored, void>) {
    return out;
  } else if constexpr (holds_every_count<stored>) {
    return out;
  } else {
    return transform_output_iterator<Out, cast_exactly<stored>>(out, {});
  }
}

}  // namespace lanefold::detail
