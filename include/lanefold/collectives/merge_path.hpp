// Merge path: where to cut two sorted runs, so that the parts can be merged apart and are equally long.
#pragma once

#include <lanefold/core/integers.hpp>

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

// One step of a search for the largest length, up to `most`, that passes a test. It has no branch.
LANEFOLD_CALLS_USER_CODE
template <class Index, class Test>
LANEFOLD_HOST_DEVICE void try_to_extend(Index& length, Index step, Index most, const Test& passes) {
  const Index longer = smaller(length + step, most);
  if (passes(longer)) length = longer;
}

// The merge path's cut, by steps that are the halves of `span`, which is at least the shorter run's length.
// Where the cuts of many threads are d items apart, d times a power of two makes their first probes fall on
// the same few keys, which then come from a cache or from different banks.
LANEFOLD_CALLS_USER_CODE
template <class Index, class Left, class Right, class Less>
LANEFOLD_HOST_DEVICE path_cut<Index> merge_cut(Index taken, path_cut<Index> counts, Index span,
                                               const Left& left_key, const Right& right_key,
                                               const Less& is_less) {
  Index left = larger<Index>(taken - counts.right, 0);
  const Index most = smaller(taken, counts.left);
  if (left == most) return {left, taken - left};
  const auto left_goes_first = [&](Index count) {
    return !is_less(right_key(taken - count), left_key(count - 1));
  };
  for (; span > 0; span /= 2) try_to_extend(left, span - span / 2, most, left_goes_first);
  return {left, taken - left};
}

// Moves a cut from the merge path to the balanced path, for the set operations. They pair the k-th of some
// equal keys on the left with the k-th on the right, so this cut parts no such pair, and for that it may take
// one item more. Whatever is_less(key, key) answers, the cut lies within both runs.
LANEFOLD_CALLS_USER_CODE
template <class Index, class Left, class Right, class Less>
LANEFOLD_HOST_DEVICE path_cut<Index> balanced_cut(path_cut<Index> cut, path_cut<Index> counts,
                                                  const Left& left_key, const Right& right_key,
                                                  const Less& is_less) {
  if (cut.right == counts.right) return cut;

  // Only the copies of the next key on the right can be unevenly taken.
  const auto key = right_key(cut.right);
  const auto has_taken_left = [&](Index copies) { return !is_less(left_key(cut.left - copies), key); };
  const auto has_taken_right = [&](Index copies) { return !is_less(right_key(cut.right - copies), key); };
  const auto has_further = [&](Index copies) { return !is_less(key, right_key(cut.right + copies)); };

  // More copies than the left has given do not matter, so one bound serves three searches side by side.
  Index bound = 1;
  while (bound <= cut.left && has_taken_left(bound)) bound *= 2;
  path_cut<Index> taken{};
  Index further = 0;
  LANEFOLD_KEEP_ROLLED
  for (Index step = bound / 2; step > 0; step /= 2) {
    try_to_extend(taken.left, step, cut.left, has_taken_left);
    try_to_extend(taken.right, step, cut.right, has_taken_right);
    try_to_extend(further, step, counts.right - cut.right - 1, has_further);
  }

  const Index excess = larger<Index>(taken.left - taken.right, 0);
  const Index added = smaller((excess + 1) / 2, further + 1);
  return {cut.left - smaller(added, excess - added), cut.right + added};
}

}  // namespace lanefold::detail
