// Binary search over indices, by one thread.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

// The first index of [first, end) for which `is_before` fails, or `end`. Those for which it holds come first;
// if they do not, the result is still within the range.
LANEFOLD_CALLS_USER_CODE
template <class Index, class Predicate>
LANEFOLD_HOST_DEVICE Index partition_point(Index first, Index end, const Predicate& is_before) {
  while (first < end) {
    const Index middle = first + (end - first) / 2;
    if (is_before(middle)) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

// The same over [0, end), by an exponential search back from `end`. It is quick where the point is near.
LANEFOLD_CALLS_USER_CODE
template <class Index, class Predicate>
LANEFOLD_HOST_DEVICE Index gallop_back(Index end, const Predicate& is_before) {
  Index stride = 1;
  for (; stride <= end && !is_before(end - stride); stride *= 2) end -= stride;
  return partition_point(stride <= end ? end - stride + 1 : Index{0}, end, is_before);
}

}  // namespace lanefold::detail
