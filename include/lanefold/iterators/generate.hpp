#pragma once

#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/transform.hpp>

namespace lanefold {

// Reads function(0), function(1), ... for a function of a 64-bit index.
LANEFOLD_CALLS_USER_CODE
template <class Function>
LANEFOLD_HOST_DEVICE auto generate_iterator(const Function& function) {
  using indices = counting_iterator<detail::int64>;
  return transform_iterator<indices, Function>(indices(0), function);
}

}  // namespace lanefold
