// One thread's part of a merge of two runs that are staged in shared memory.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/collectives/merge_path.hpp>
#include <lanefold/collectives/staging.hpp>
#include <lanefold/operators/order.hpp>

namespace lanefold::detail {

// The right run begins where the left one ends. Together they have at least one key.
struct staged_runs {
  int first;
  int middle;
  int end;
};

// The keys that a thread has taken from the left run.
struct left_part {
  int first;
  int end;
};

// Calls take(item, key, where it is staged) for each of the ItemsPerThread places that follow the first
// `skipped` of the merged runs. Past their end, it repeats real keys.
template <int ItemsPerThread, class Key, class Less, class Take>
LANEFOLD_DEVICE left_part serial_merge(const staged_items<Key>& keys, staged_runs runs, int skipped,
                                       const Less& less, const Take& take) {
  skipped = smaller(skipped, runs.end - runs.first);
  const int from_left =
      merge_path(skipped, runs.middle - runs.first, runs.end - runs.middle, [&](int in_left, int in_right) {
        return goes_before<in_kernel>(less, keys.get(runs.middle + in_right), keys.get(runs.first + in_left));
      });
  int left = runs.first + from_left;
  int right = runs.middle + skipped - from_left;
  const auto key_at = [&](int offset) { return keys.get(smaller(offset, runs.end - 1)); };
  Key left_key = key_at(left);
  Key right_key = key_at(right);
  LANEFOLD_UNROLL
  for (int item = 0; item < ItemsPerThread; ++item) {
    const bool takes_right =
        right < runs.end && (left >= runs.middle || goes_before<in_kernel>(less, right_key, left_key));
    const int taken = takes_right ? right++ : left++;
    take(item, takes_right ? right_key : left_key, taken);
    const Key next = key_at(taken + 1);
    left_key = takes_right ? left_key : next;
    right_key = takes_right ? next : right_key;
  }
  return {runs.first + from_left, smaller(left, runs.middle)};
}

}  // namespace lanefold::detail
