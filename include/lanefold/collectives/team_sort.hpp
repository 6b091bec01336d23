// A stable merge sort by a team, which is a warp or a whole block. Each thread sorts its own items in
// registers, and then runs are merged in pairs along their merge paths.
#pragma once

#include <lanefold/collectives/serial_merge.hpp>

namespace lanefold::detail {

// Each thread has Items consecutive keys, of which the team's first `count` take part. The functions also
// take no array of values or one, which moves with the keys. Every thread of the team must call them.
template <int Threads, int Items, class Less>
class team_sort {
 public:
  // `memory` holds the team's keys, or its values.
  LANEFOLD_DEVICE team_sort(uint8* memory, int64 count, const Less& less)
      : memory_(memory),
        count_(static_cast<int>(clamped<int64>(count, 0, int64{Threads} * Items))),
        first_((Threads == warp_lanes ? lane_index() : thread_index()) * Items),
        less_(less) {}

  template <class Key, class... Values>
  LANEFOLD_DEVICE void sort(Key (&keys)[Items], Values (&... values)[Items]) const {
    sort_own_items(keys, values...);
    LANEFOLD_KEEP_ROLLED
    for (int run_threads = 1; run_threads * Items < count_; run_threads *= 2) {
      const int first = (first_ / Items & -(2 * run_threads)) * Items;
      const int run_items = run_threads * Items;
      const int middle = smaller(first + run_items, count_);
      merge_runs({{first, middle}, {middle, smaller(middle + run_items, count_)}}, keys, values...);
    }
  }

  template <class Key, class... Values>
  LANEFOLD_DEVICE void merge(int left_count, Key (&keys)[Items], Values (&... values)[Items]) const {
    const int middle = clamped(left_count, 0, count_);
    merge_runs({{0, middle}, {middle, count_}}, keys, values...);
  }

 private:
  static LANEFOLD_DEVICE void sync() {
    if constexpr (Threads == warp_lanes) {
      sync_warp();
    } else {
      sync_block();
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE bool takes_part(int item) const { return first_ + item < count_; }

  template <class T>
  static LANEFOLD_DEVICE void swap_with_next(T (&items)[Items], int item) {
    const T moving = items[item];
    items[item] = items[item + 1];
    items[item + 1] = moving;
  }

  // An odd-even transposition sort. It only swaps neighbours, so it is stable.
  template <class Key, class... Values>
  LANEFOLD_DEVICE void sort_own_items(Key (&keys)[Items], Values (&... values)[Items]) const {
    LANEFOLD_UNROLL
    for (int round = 0; round < Items; ++round) {
      LANEFOLD_UNROLL
      for (int item = round % 2; item + 1 < Items; item += 2) {
        if (!takes_part(item + 1) || !goes_before<in_kernel>(less_, keys[item + 1], keys[item])) continue;
        swap_with_next(keys, item);
        (swap_with_next(values, item), ...);
      }
    }
  }

  template <class T>
  LANEFOLD_DEVICE staged_items<T> stage(const T (&items)[Items]) const {
    const staged_items<T> staged(memory_);
    LANEFOLD_UNROLL
    for (int item = 0; item < Items; ++item) {
      if (takes_part(item)) staged.set(first_ + item, items[item]);
    }
    sync();
    return staged;
  }

  // `runs` are those that hold this thread's items.
  template <class Key, class... Values>
  LANEFOLD_DEVICE void merge_runs(staged_runs runs, Key (&keys)[Items], Values (&... values)[Items]) const {
    const staged_items<Key> staged = stage(keys);
    [[maybe_unused]] int sources[Items] = {};
    if (takes_part(0)) {
      serial_merge<Items>(staged, runs, first_ - runs.left.first, less_,
                          [&](int item, const Key& key, int source) {
                            if (takes_part(item)) keys[item] = key;
                            sources[item] = source;
                          });
    }
    sync();
    (gather(values, sources), ...);
  }

  template <class Value>
  LANEFOLD_DEVICE void gather(Value (&values)[Items], const int (&sources)[Items]) const {
    const staged_items<Value> staged = stage(values);
    LANEFOLD_UNROLL
    for (int item = 0; item < Items; ++item) {
      if (takes_part(item)) values[item] = staged.get(sources[item]);
    }
    sync();
  }

  uint8* memory_;
  int count_;
  int first_;
  const Less& less_;
};

}  // namespace lanefold::detail
