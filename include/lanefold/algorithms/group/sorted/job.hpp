// A fold of groups as two other jobs: a radix sort into scratch, and a reduce by key of that.
#pragma once

#include <lanefold/algorithms/fold/segmented/job.hpp>
#include <lanefold/algorithms/group/job.hpp>
#include <lanefold/algorithms/sort/radix_sort/job.hpp>

namespace lanefold::detail {

// Keys are equal where the sort cannot tell them apart, so all NaNs are one group.
struct sort_alike {
  template <class Key>
  LANEFOLD_HOST_DEVICE bool operator()(const Key& left, const Key& right) const {
    bool are_alike = true;
    for (int index = 0; index < key_word<Key>::count; ++index) {
      const key_word<Key> word_of({0, key_bits<Key>()}, index);
      are_alike &= word_of(left) == word_of(right);
    }
    return are_alike;
  }
};

// The bits of the numbers of `size` groups and of the number for none.
LANEFOLD_HOST_DEVICE constexpr int group_number_bits(int64 size) {
  int bits = 1;
  while (size >> bits != 0) ++bits;
  return bits;
}

template <class Groups>
struct group_key : type_tag<uint32> {};
template <class Keys>
struct group_key<keyed_groups<Keys>> : type_tag<value_of<Keys>> {};

template <class Job>
using key_of_job = typename group_key<decltype(Job::groups)>::type;

// What lies between the two jobs. Numbered groups also leave their runs here: each one's number and fold.
template <class Key, class Item, class T>
struct sorted_arrays {
  Key* keys;
  Item* items;
  Key* run_keys;
  T* folds;
  int64* run_count;
};

// The items in no group are one more run.
LANEFOLD_HOST_DEVICE constexpr int64 most_runs(int64 count, int64 size) { return smaller(count, size + 1); }

LANEFOLD_CALLS_USER_CODE
template <class Side, class Job, class Key, class Item, class T>
LANEFOLD_HOST_DEVICE auto sort_of(const Job& job, const sorted_arrays<Key, Item, T>& arrays) {
  using items = sort_operands<true, decltype(job.in), Item*>;
  if constexpr (are_keyed<decltype(job.groups)>) {
    using keys = sort_operands<true, decltype(job.groups.source), Key*>;
    return radix_sort_job<keys, items, whole_input>{
        {job.groups.source, arrays.keys}, {job.in, arrays.items}, {0, key_bits<Key>()}, {}};
  } else {
    using keys = sort_operands<true, decltype(numbers_of<Side>(job.groups)), Key*>;
    const radix_order order{0, group_number_bits(job.groups.size())};
    return radix_sort_job<keys, items, whole_input>{
        {numbers_of<Side>(job.groups), arrays.keys}, {job.in, arrays.items}, order, {}};
  }
}

LANEFOLD_CALLS_USER_CODE
template <class Job, class Key, class Item, class T>
LANEFOLD_HOST_DEVICE auto reduce_of(const Job& job, const sorted_arrays<Key, Item, T>& arrays, int64 count) {
  using runs = key_runs<const Key*, sort_alike>;
  using op = decltype(job.op);
  if constexpr (are_keyed<decltype(job.groups)>) {
    return segmented_job<T, fold_kind::reduce, runs, const Item*, decltype(job.out), op, decltype(job.init)>{
        {arrays.keys, {}}, arrays.items, job.out, job.op, job.init};
  } else {
    const int64 room = most_runs(count, job.groups.size());
    const keyed_output<Key*, T*, int64*> out{{arrays.run_keys, room}, {arrays.folds, room}, arrays.run_count};
    return segmented_job<T, fold_kind::reduce, runs, const Item*, plain<decltype(out)>, op, no_init_t>{
        {arrays.keys, {}}, arrays.items, out, job.op, no_init_t{}};
  }
}

template <class Arrays>
LANEFOLD_HOST_DEVICE bool has_strays(const Arrays& arrays, int64 size) {
  return *arrays.run_count > 0 && arrays.run_keys[*arrays.run_count - 1] == size;
}

// Writes a numbered group's result, from its run if it has one.
LANEFOLD_CALLS_USER_CODE
template <class Side, class Job, class Item, class T>
LANEFOLD_HOST_DEVICE void write_group(const Job& job, const sorted_arrays<uint32, Item, T>& arrays,
                                      int64 group) {
  // The run is at the group's own number, less the empty groups before it. So a search is mostly short.
  const int64 runs = *arrays.run_count;
  const int64 end = smaller(group + 1, runs);
  const int64 first = clamped<int64>(group - (job.groups.size() + 1 - runs), 0, end);
  const int64 run = partition_point(first, end, [&](int64 at) { return arrays.run_keys[at] < group; });
  if (run == end || arrays.run_keys[run] != group) {
    write_empty_fold<Side, T, decltype(job.op)>(job.init, job.out, group, {fault_kind::empty_segment, group});
  } else if constexpr (has_init<decltype(job.init)>) {
    const T init = detail::convert<T>(read_init<Side>(job.init, group));
    Side::write(job.out, group, detail::convert<T>(Side::call(unmarked(job.op), init, arrays.folds[run])));
  } else {
    Side::write(job.out, group, arrays.folds[run]);
  }
}

// Byte offsets in a kernel's scratch. The sorted keys come first, and the sort's own scratch last.
struct sorted_layout {
  int64 items;
  int64 run_keys;
  int64 folds;
  int64 run_count;
  int64 tree;  // That of the reduce's look-back.

  LANEFOLD_HOST_DEVICE constexpr sorted_layout(int64 count, int64 runs, int key_bytes, int item_bytes,
                                               int accumulator_bytes)
      : items(padded(count * key_bytes)),
        run_keys(items + padded(count * item_bytes)),
        folds(run_keys + padded(runs * key_bytes)),
        run_count(folds + padded(runs * accumulator_bytes)),
        tree(run_count + padded(sizeof(int64))) {}

  static LANEFOLD_HOST_DEVICE constexpr int64 padded(int64 bytes) {
    return round_up<int64>(bytes, buffer_alignment);
  }
};

// The launches after the sort's. This travels in members of the tiling that a sort has no use for.
struct later_launches {
  int first_step;  // The sort's.
  int reduce_step;
  int items_per_thread;  // These two are the reduce's.
  uint32 tile_count;
  uint32 writing_blocks;

  LANEFOLD_HOST_DEVICE constexpr void store_in(tiling& tiles) const {
    tiles.lines.groups = first_step * 256 + reduce_step;
    tiles.lines.lanes = items_per_thread;
    tiles.lines.strips = tile_count;
    tiles.lines.chains = writing_blocks;
  }

  [[nodiscard]] static LANEFOLD_HOST_DEVICE constexpr later_launches of(const tiling& tiles) {
    const line_tiling& lines = tiles.lines;
    return {lines.groups / 256, lines.groups % 256, lines.lanes, lines.strips, lines.chains};
  }
};

// The folds share the sort's kernel that has the most registers.
inline constexpr uint8 folding_phase = partition_phase;

template <class T, class Groups, class In, class... Parts>
inline constexpr int kernel_phases<sorted_groups_job<T, Groups, In, Parts...>> = radix_phases;

template <class T, class Groups, class In, class... Parts, int Phase>
inline constexpr int least_resident_blocks<sorted_groups_job<T, Groups, In, Parts...>, Phase> =
    radix_tile{sizeof(typename group_key<Groups>::type), sizeof(value_of<In>)}.resident_blocks(Phase);

}  // namespace lanefold::detail
