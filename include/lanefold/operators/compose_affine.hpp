// The composition of affine maps, whose scan solves h[t] = a[t] * h[t - 1] + b[t].
#pragma once

#include <lanefold/items/affine.hpp>
#include <lanefold/operators/function_objects.hpp>

namespace lanefold {
namespace detail {

// They do not exist unless T is a record of two numbers.
template <class T>
LANEFOLD_HOST_DEVICE constexpr affine_numbers affine_numbers_of() {
  if constexpr (field_count<T> == 2) {
    return {number_of<record_field<0, T>>(), number_of<record_field<1, T>>()};
  } else {
    return {};
  }
}

template <class T>
concept affine_map = affine_numbers_of<T>().compose();

// A GPU always fuses the two steps for real floats, so that the bits do not depend on the code around them.
template <class Factor, class Value, class Offset>
LANEFOLD_HOST_DEVICE auto multiply_add(const Factor& factor, const Value& value, const Offset& offset) {
  using T = own_number_type<promoted<typename common<typename common<Factor, Value>::type, Offset>::type>>;
  const auto scaled = detail::convert<T>(value);
  const auto added = detail::convert<T>(offset);
  if constexpr (complex_number<T> && !complex_number<Factor>) {
    return T(detail::multiply_add(factor, scaled.real(), added.real()),
             detail::multiply_add(factor, scaled.imag(), added.imag()));
#if defined(__CUDA_ARCH__)
  } else if constexpr (is_same<T, float>) {
    return __fmaf_rn(detail::convert<T>(factor), scaled, added);
  } else if constexpr (is_same<T, double>) {
    return __fma_rn(detail::convert<T>(factor), scaled, added);
#endif
  } else {
    return plus{}(multiplies{}(detail::convert<T>(factor), scaled), added);
  }
}

}  // namespace detail

// A record (a, b) stands for the map h -> a * h + b. The result applies the left map, and then the right one.
struct compose_affine {
  template <detail::affine_map Left, detail::affine_map Right>
  LANEFOLD_HOST_DEVICE auto operator()(const Left& left, const Right& right) const {
    const auto first = detail::fields_of(left);
    const auto second = detail::fields_of(right);
    const auto factor = multiplies{}(get<0>(second), get<0>(first));
    const auto offset = detail::multiply_add(get<0>(second), get<1>(first), get<1>(second));
    return detail::as_operands<Left, Right>(detail::tuple_of(factor, offset));
  }

  template <detail::affine_map T>
  static LANEFOLD_HOST_DEVICE T identity() {
    return detail::convert<T>(detail::tuple_of(1, 0));
  }
};

}  // namespace lanefold
