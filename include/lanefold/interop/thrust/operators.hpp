// Thrust 2 has function objects of its own, where later releases name those of libcu++.
#pragma once

#include <thrust/functional.h>
#include <thrust/version.h>

#include <lanefold/interop/thrust/namespace.hpp>
#include <lanefold/operators/standard.hpp>

#if THRUST_MAJOR_VERSION < 3
namespace lanefold::detail {

using thrust_operators =
    dictionary<counterpart<thrust::minus, minus>, counterpart<thrust::divides, divides>,
               counterpart<thrust::modulus, modulus>, counterpart<thrust::equal_to, equal_to>,
               counterpart<thrust::not_equal_to, not_equal_to>, counterpart<thrust::less, less>,
               counterpart<thrust::less_equal, less_equal>, counterpart<thrust::greater, greater>,
               counterpart<thrust::greater_equal, greater_equal>, counterpart<thrust::plus, plus>,
               counterpart<thrust::multiplies, multiplies>, counterpart<thrust::logical_and, logical_and>,
               counterpart<thrust::logical_or, logical_or>>;

template <class Op>
  requires requires(const Op* op) { thrust_operators::name(op); }
struct dictionary_for<Op> : type_tag<thrust_operators> {};

}  // namespace lanefold::detail
#endif
