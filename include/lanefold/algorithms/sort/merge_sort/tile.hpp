// The first launch of a merge sort: each block sorts its own tile.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/guards.hpp>
#include <lanefold/algorithms/sort/merge_sort/segment_numbers.hpp>
#include <lanefold/algorithms/sort/sort_kernel.hpp>
#include <lanefold/collectives/block_sort.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

template <class Keys, class Values, class Less, class Segments>
class tile_sorter {
  using job_type = merge_sort_job<Keys, Values, Less, Segments>;
  using Key = typename Keys::item;
  static constexpr merge_tile shape{Keys::item_bytes, Values::item_bytes, job_type::is_segmented};
  static constexpr int items_per_thread = shape.items_per_thread();
  static constexpr int threads = shape.threads();
  static constexpr int64 tile_items = shape.items();
  static constexpr int item_memory_bytes = shape.item_memory_bytes();
  static constexpr int key_words = shape.key_words();
  using sorted_key = sort_words<key_words>;
  using sorted_value =
      conditional<has_values<Values>, sort_words<larger(divide_up(Values::item_bytes, 4), 1)>, bool>;

 public:
  LANEFOLD_DEVICE tile_sorter(const job_type& job, const tiling& tiles)
      : job_(job),
        item_count_(tiles.item_count),
        warp_items_(tile_of_warp(tiles)),
        count_(static_cast<int>(smaller(item_count_ - block_index() * tile_items, tile_items))) {}

  LANEFOLD_DEVICE void sort(const sort_items<Keys>& keys, const sort_items<Values>& values,
                            sort_place target) const {
    sorted_key my_keys[items_per_thread] = {};
    sorted_value my_values[items_per_thread] = {};
    const auto is_less = [&](const sorted_key& a, const sorted_key& b) {
      const uint32 a_segment = a.words[key_words - 1];
      const uint32 b_segment = b.words[key_words - 1];
      const bool are_apart = job_type::is_segmented && a_segment != b_segment;
      if (are_apart && needs_guards<Less, Key>) return a_segment < b_segment;
      // A built-in order costs less than the branch around it.
      const bool is_before = goes_before<in_kernel>(job_.less, item_in<Key>(a), item_in<Key>(b));
      return are_apart ? a_segment < b_segment : is_before;
    };
    load(my_keys, my_values);
    [[maybe_unused]] const uint64 before = fingerprint(my_keys, my_values);
    sort_in_block<threads, item_memory_bytes>(my_keys, my_values, count_, is_less, shared_memory());
    if constexpr (needs_guards<Less, Key>) {
      const uint64 change = fingerprint(my_keys, my_values) - before;
      if (sum_in_block(change, shared_memory() + item_memory_bytes) != 0) load(my_keys, my_values);
    }

    store(my_keys, keys, target);
    if constexpr (has_values<Values>) store(my_values, values, target);
  }

 private:
  // Past the end of a short tile, its last item is repeated.
  [[nodiscard]] LANEFOLD_DEVICE int offset_of(int item) const {
    return smaller(thread_index() * items_per_thread + item, count_ - 1);
  }

  template <class T>
  [[nodiscard]] static LANEFOLD_DEVICE staged_items<T> warp_memory() {
    return staged_items<T>(shared_memory() +
                           warp_index() * warp_lanes * items_per_thread * static_cast<int>(sizeof(T)));
  }

  template <class T, int Words>
  [[nodiscard]] static LANEFOLD_DEVICE T item_in(const sort_words<Words>& sorted) {
    raw<sizeof(T)> bits;
    LANEFOLD_UNROLL
    for (int word = 0; word < bits.word_count; ++word) bits.words[word] = sorted.words[word];
    return from_raw<T>(bits);
  }

  LANEFOLD_DEVICE void load(sorted_key (&my_keys)[items_per_thread],
                            sorted_value (&my_values)[items_per_thread]) const {
    load_words(job_.keys.in, my_keys);
    if constexpr (has_values<Values>) load_words(job_.values.in, my_values);
    if constexpr (job_type::is_segmented) add_segment_numbers(my_keys);
  }

  LANEFOLD_DEVICE void add_segment_numbers(sorted_key (&my_keys)[items_per_thread]) const {
    const auto borders = borders_of<in_kernel>(job_.segments, item_count_);
    const uint32 ends = ends_of_thread<items_per_thread>(borders, warp_items_, warp_memory<uint8>());
    // The repeats of a short tile's last item stay in its segment.
    const int before_last = clamped(count_ - 1 - thread_index() * items_per_thread, 0, items_per_thread);
    const segment_numbers numbers(ends & ((1U << before_last) - 1), shared_memory() + item_memory_bytes);
    LANEFOLD_UNROLL
    for (int item = 0; item < items_per_thread; ++item) my_keys[item].words[key_words - 1] = numbers.of(item);
  }

  [[nodiscard]] LANEFOLD_DEVICE uint64 fingerprint(const sorted_key (&my_keys)[items_per_thread],
                                                   const sorted_value (&my_values)[items_per_thread]) const {
    uint64 sum = 0;
    LANEFOLD_UNROLL
    for (int item = 0; item < items_per_thread; ++item) {
      uint64 hash = mixed_with(0, my_keys[item].words);
      if constexpr (has_values<Values>) hash = mixed_with(hash, my_values[item].words);
      sum += thread_index() * items_per_thread + item < count_ ? hash : 0;
    }
    return sum;
  }

  template <class In, int Words>
  LANEFOLD_DEVICE void load_words(const In& in, sort_words<Words> (&mine)[items_per_thread]) const {
    using T = value_of<In>;
    stage_tile(in, warp_items_, warp_memory<T>());
    sync_block();
    LANEFOLD_UNROLL
    for (int item = 0; item < items_per_thread; ++item) {
      const auto bits = to_raw(staged_items<T>(shared_memory()).get(offset_of(item)));
      LANEFOLD_UNROLL
      for (int word = 0; word < bits.word_count; ++word) mine[item].words[word] = bits.words[word];
    }
    sync_block();
  }

  template <class Operands, int Words>
  LANEFOLD_DEVICE void store(const sort_words<Words> (&mine)[items_per_thread],
                             const sort_items<Operands>& items, sort_place target) const {
    using T = typename Operands::item;
    sync_block();
    LANEFOLD_UNROLL
    for (int item = 0; item < items_per_thread; ++item)
      warp_memory<T>().set(lane_index() * items_per_thread + item, item_in<T>(mine[item]));
    items.write(target, [&](const auto& out) { store_tile(warp_memory<T>(), warp_items_, out); });
  }

  const job_type& job_;
  int64 item_count_;
  warp_tile warp_items_;
  int count_;
};

}  // namespace lanefold::detail
