// One thread's part of a merge of two runs that are staged in shared memory.
#pragma once

#include <lanefold/algorithms/framework/sides.hpp>
#include <lanefold/collectives/merge_path.hpp>
#include <lanefold/collectives/staging.hpp>
#include <lanefold/operators/order.hpp>

namespace lanefold::detail {

// Consecutive places in shared memory.
struct staged_run {
  int first;
  int end;

  [[nodiscard]] LANEFOLD_DEVICE int count() const { return end - first; }
};

// Together they have at least one key.
struct staged_runs {
  staged_run left;
  staged_run right;
};

// A thread's place among the staged keys. It counts bytes, which saves a multiplication for every key.
template <class Key>
class key_place {
  static constexpr uint32 key_bytes = sizeof(Key);

 public:
  LANEFOLD_DEVICE explicit key_place(int index) : offset_(index * key_bytes) {}

  [[nodiscard]] LANEFOLD_DEVICE int index() const { return static_cast<int>(offset_ / key_bytes); }
  LANEFOLD_DEVICE bool operator<(key_place other) const { return offset_ < other.offset_; }
  LANEFOLD_DEVICE void advance_if(bool advances) { add_if(advances, offset_, key_bytes); }

  [[nodiscard]] LANEFOLD_DEVICE Key get(const staged_items<Key>& keys) const {
    if constexpr (staged_items<Key>::is_swizzled) return keys.get(index());
    return staged_items<Key>(keys.address(static_cast<int>(offset_))).get(0);
  }

  LANEFOLD_DEVICE void set(const staged_items<Key>& keys, const Key& key) const {
    if constexpr (staged_items<Key>::is_swizzled) return keys.set(index(), key);
    staged_items<Key>(keys.address(static_cast<int>(offset_))).set(0, key);
  }

 private:
  uint32 offset_;
};

// A thread's place in a run, and the key there. From the run's end on it keeps some real key.
template <class Key>
struct run_cursor {
  key_place<Key> place;
  key_place<Key> end;
  Key key;

  // `other` is the run that it is merged with.
  LANEFOLD_DEVICE run_cursor(const staged_items<Key>& keys, staged_run run, int skipped, staged_run other)
      : place(run.first + skipped),
        end(run.end),
        key(keys.get(run.count() > 0 ? smaller(run.first + skipped, run.end - 1) : other.first)) {}

  [[nodiscard]] LANEFOLD_DEVICE bool has_key() const { return place < end; }

  LANEFOLD_DEVICE void advance_if(bool advances, const staged_items<Key>& keys) {
    place.advance_if(advances);
    if (advances & has_key()) key = place.get(keys);
  }
};

// Calls take(item, key, where it is staged) for each of the ItemsPerThread places that follow a cut of the
// merged runs. Past their end, it repeats real keys. Gives what it has taken of the left run.
template <int ItemsPerThread, class Key, class Less, class Take>
LANEFOLD_DEVICE staged_run merge_from(path_cut<int> cut, const staged_items<Key>& keys, staged_runs runs,
                                      const Less& less, const Take& take) {
  run_cursor<Key> left(keys, runs.left, cut.left, runs.right);
  run_cursor<Key> right(keys, runs.right, cut.right, runs.left);
  LANEFOLD_UNROLL
  for (int item = 0; item < ItemsPerThread; ++item) {
    const bool takes_right =
        right.has_key() && (!left.has_key() || goes_before<in_kernel>(less, right.key, left.key));
    take(item, takes_right ? right.key : left.key, (takes_right ? right.place : left.place).index());
    left.advance_if(!takes_right, keys);
    right.advance_if(takes_right, keys);
  }
  return {runs.left.first + cut.left, smaller(left.place.index(), runs.left.end)};
}

// The same from the cut after the first `skipped` of the merged runs.
template <int ItemsPerThread, class Key, class Less, class Take>
LANEFOLD_DEVICE staged_run serial_merge(const staged_items<Key>& keys, staged_runs runs, int skipped,
                                        const Less& less, const Take& take) {
  skipped = smaller(skipped, runs.left.count() + runs.right.count());
  const int from_left =
      merge_path(skipped, runs.left.count(), runs.right.count(), [&](int in_left, int in_right) {
        return goes_before<in_kernel>(less, keys.get(runs.right.first + in_right),
                                      keys.get(runs.left.first + in_left));
      });
  return merge_from<ItemsPerThread>({from_left, skipped - from_left}, keys, runs, less, take);
}

}  // namespace lanefold::detail
