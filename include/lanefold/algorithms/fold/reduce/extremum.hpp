// The ops that make a reduce into arg_min, arg_max or min_max.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/core/segments.hpp>
#include <lanefold/iterators/combine_output.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/operators/device_check.hpp>
#include <lanefold/operators/order.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

// Under a built-in order NaN beats every number at both ends, as it does in `minimum` and `maximum`.
LANEFOLD_CALLS_USER_CODE
template <bool PrefersSmaller, class Side, class Less, class Value>
LANEFOLD_HOST_DEVICE bool beats_under([[maybe_unused]] const Less& order, const Value& challenger,
                                      const Value& holder) {
  if constexpr (is_built_in_order<Less, Value, Value>) {
    return detail::beats<PrefersSmaller == is_same<Less, less>>(challenger, holder);
  } else if constexpr (PrefersSmaller) {
    return Side::test(order, challenger, holder);
  } else {
    return Side::test(order, holder, challenger);
  }
}

// A reduce keeps its operands in order, so the left one has the lower index.
template <bool PrefersSmaller, class Side, class Less>
struct first_extremum {
  Less order;

  template <class Value>
  LANEFOLD_HOST_DEVICE tuple<Value, int64> operator()(const tuple<Value, int64>& a,
                                                      const tuple<Value, int64>& b) const {
    return detail::beats_under<PrefersSmaller, Side>(order, get<0>(b), get<0>(a)) ? b : a;
  }
};

// An item as the smallest and the largest of itself.
struct as_both_extrema {
  template <class Value>
  LANEFOLD_HOST_DEVICE tuple<Value, Value> operator()(const Value& item) const {
    return {item, item};
  }
};

template <class Side, class Less>
struct both_extrema {
  Less order;

  template <class Value>
  LANEFOLD_HOST_DEVICE tuple<Value, Value> operator()(const tuple<Value, Value>& a,
                                                      const tuple<Value, Value>& b) const {
    const bool is_smaller = detail::beats_under<true, Side>(order, get<0>(b), get<0>(a));
    const bool is_larger = detail::beats_under<false, Side>(order, get<1>(b), get<1>(a));
    return {is_smaller ? get<0>(b) : get<0>(a), is_larger ? get<1>(b) : get<1>(a)};
  }
};

#if defined(__NVCC__)
template <bool PrefersSmaller, class Side, class Less, class Value>
  requires is_built_in_order<Less, Value, Value>
LANEFOLD_DEVICE void require_device_code(const first_extremum<PrefersSmaller, Side, Less>&,
                                         const tuple<Value, int64>& a, const tuple<Value, int64>& b) {
  name_operators<minimum>(get<0>(a), get<0>(b));
}

template <class Side, class Less, class Value>
  requires is_built_in_order<Less, Value, Value>
LANEFOLD_DEVICE void require_device_code(const both_extrema<Side, Less>&, const tuple<Value, Value>& a,
                                         const tuple<Value, Value>& b) {
  name_operators<minimum>(get<0>(a), get<0>(b));
}
#endif

// Given an item's index and the number of a reduce's result, it counts from the begin of that segment.
template <class Side, class Segments>
struct place_in_segment {
  Segments segments;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE int64 operator()(int64 index, [[maybe_unused]] int64 result) const {
    if constexpr (is_same<Segments, fixed_segments>) {
      return index - result * segments.length;
    } else if constexpr (is_same<Segments, column_segments>) {
      return index / segments.width % segments.length;
    } else if constexpr (requires { segments.rows; }) {
      const auto first_row = static_cast<int64>(Side::read(segments.rows.offsets, result / segments.width));
      return index / segments.width - first_row;
    } else if constexpr (requires { segments.begins; }) {
      return index - static_cast<int64>(Side::read(segments.begins, result));
    } else {
      return index - static_cast<int64>(Side::read(segments.offsets, result));
    }
  }
};

// An output that is given the indices of the segments' extrema, and stores their places in the segments.
LANEFOLD_CALLS_USER_CODE
template <class Side, class Out, class Segments>
LANEFOLD_HOST_DEVICE auto places_in_segments(const Out& out, const Segments& segments) {
  using results = counting_iterator<int64>;
  return combine_output_iterator<Out, results, place_in_segment<Side, Segments>>(out, results(0), {segments});
}

}  // namespace lanefold::detail
