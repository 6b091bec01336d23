// Merge path: where to cut two sorted runs, so that the parts can be merged apart and are equally long.
#pragma once

#include <lanefold/core/integers.hpp>
#include <lanefold/core/search.hpp>

namespace lanefold::detail {

// How many of a stable merge's first `taken` items come from its left run. Whatever
// right_goes_first(left index, right index) answers, the result is one that both runs' lengths allow.
LANEFOLD_CALLS_USER_CODE
template <class Index, class Test>
LANEFOLD_HOST_DEVICE Index merge_path(Index taken, Index left_count, Index right_count,
                                      const Test& right_goes_first) {
  Index low = larger<Index>(taken - right_count, 0);
  for (Index high = smaller(taken, left_count); low < high;) {
    const Index middle = low + (high - low) / 2;
    if (right_goes_first(middle, taken - 1 - middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Some items of each run.
template <class Index>
struct path_cut {
  Index left;
  Index right;
};

// Balanced path, for the set operations. They pair the k-th of some equal keys on the left with the k-th on
// the right, so this cut parts no such pair, and for that it may take one item more than `taken`. Whatever
// is_less(key, key) answers, the cut lies within both runs.
LANEFOLD_CALLS_USER_CODE
template <class Index, class Left, class Right, class Less>
LANEFOLD_HOST_DEVICE path_cut<Index> balanced_path(Index taken, path_cut<Index> counts, const Left& left_key,
                                                   const Right& right_key, const Less& is_less) {
  const Index left = merge_path(taken, counts.left, counts.right, [&](Index in_left, Index in_right) {
    return is_less(right_key(in_right), left_key(in_left));
  });
  const Index right = taken - left;
  if (right == counts.right) return {left, right};

  // Only the copies of the next key on the right can be unevenly taken.
  const auto key = right_key(right);
  const Index left_first = gallop_back(left, [&](Index index) { return is_less(left_key(index), key); });
  if (left_first == left) return {left, right};
  const Index right_first = gallop_back(right, [&](Index index) { return is_less(right_key(index), key); });
  if (right - right_first >= left - left_first) return {left, right};

  const Index copies = taken - left_first - right_first;
  const Index right_end = partition_point(right + 1, smaller(right_first + (copies + 1) / 2, counts.right),
                                          [&](Index index) { return !is_less(key, right_key(index)); });
  const Index pairs = right_end - right_first;
  return {left_first + larger(copies - pairs, pairs), right_end};
}

}  // namespace lanefold::detail
