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

}  // namespace lanefold::detail
