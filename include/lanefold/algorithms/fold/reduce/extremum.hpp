// The op that makes a reduce of (value, index) into arg_min or arg_max.
#pragma once

#include <lanefold/operators/device_check.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

// A reduce keeps its operands in order, so the left one has the lower index.
template <bool PrefersSmaller>
struct first_extremum {
  template <class Value>
  LANEFOLD_HOST_DEVICE tuple<Value, int64> operator()(const tuple<Value, int64>& a,
                                                      const tuple<Value, int64>& b) const {
    return detail::beats<PrefersSmaller>(get<0>(b), get<0>(a)) ? b : a;
  }
};

#if defined(__NVCC__)
template <bool PrefersSmaller, class Pair>
LANEFOLD_DEVICE void require_device_code(const first_extremum<PrefersSmaller>&, const Pair& a,
                                         const Pair& b) {
  name_operators<minimum>(get<0>(a), get<0>(b));
}
#endif

}  // namespace lanefold::detail
