// The op that makes a transform of indices into adjacent_difference.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

template <class Side, class In, class Out, class Op>
struct difference_at {
  In in;
  Op op;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE auto operator()(int64 index) const {
    const auto item = Side::read(in, index);
    // The first item is copied, so it must not pass through a result type that is narrower than the output's.
    using result =
        conditional<is_number<value_of<Out>>, value_of<Out>, decltype(Side::call(unmarked(op), item, item))>;
    if (index == 0) return detail::convert<result>(item);
    return detail::convert<result>(Side::call(unmarked(op), item, Side::read(in, index - 1)));
  }
};

}  // namespace lanefold::detail
