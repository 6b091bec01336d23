// The op that makes a reduce of (value, index) into arg_min or arg_max.
#pragma once

#include <lanefold/operators/device_check.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold::detail {

template <bool PrefersSmaller>
struct first_extremum {
  template <class Value>
  LANEFOLD_HOST_DEVICE tuple<Value, int64> operator()(const tuple<Value, int64>& a,
                                                      const tuple<Value, int64>& b) const {
    if (detail::beats<PrefersSmaller>(get<0>(b), get<0>(a))) return b;
    if (detail::beats<PrefersSmaller>(get<0>(a), get<0>(b))) return a;
    return get<1>(a) < get<1>(b) ? a : b;
  }
};

// The indices settle every tie, so the order of the operands cannot show.
template <bool PrefersSmaller, class Value>
inline constexpr bool is_exact<first_extremum<PrefersSmaller>, tuple<Value, int64>> = is_number<Value>;

#if defined(__NVCC__)
template <bool PrefersSmaller, class Pair>
LANEFOLD_DEVICE void require_device_code(const first_extremum<PrefersSmaller>&, const Pair& a,
                                         const Pair& b) {
  name_operators<minimum>(get<0>(a), get<0>(b));
}
#endif

}  // namespace lanefold::detail
