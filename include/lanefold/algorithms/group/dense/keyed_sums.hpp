// What sums by close keys and by far keys share: their scratch and their outputs.
#pragma once

#include <lanefold/algorithms/group/dense/job.hpp>
#include <lanefold/algorithms/group/sums/kernel.hpp>

namespace lanefold::detail {

// `Job` is a sorted_groups_job whose accumulator is T.
template <class T, class Job>
struct keyed_sums {
  using Key = key_of_job<Job>;

  const Job& job;
  const tiling& tiles;

  template <class Item>
  [[nodiscard]] LANEFOLD_DEVICE Item* at(int64 offset) const {
    return reinterpret_cast<Item*>(reinterpret_cast<uint8*>(tiles.records) + offset);
  }
  [[nodiscard]] LANEFOLD_DEVICE dense_layout layout() const { return {tiles.item_count}; }
  [[nodiscard]] LANEFOLD_DEVICE key_facts& facts() const { return *at<key_facts>(0); }
  [[nodiscard]] LANEFOLD_DEVICE uint8* free_scratch() const { return at<uint8>(layout().size()); }

  LANEFOLD_DEVICE void write_key(int64 place, uint64 bits) const {
    if (place < job.out.keys.capacity)
      access::store_item(job.out.keys.items, place,
                         from_ordered_bits<Key>(static_cast<radix_word<Key>>(bits)));
  }

  LANEFOLD_DEVICE void write_sum(int64 place, wide_sum<T> sum) const {
    if (place < job.out.values.capacity)
      access::store_item(job.out.values.items, place, finished_sum<in_kernel, T>(sum, job.init, 0));
  }

  LANEFOLD_DEVICE void write_count(int64 count) const {
    access::store_item(exact_output(job.out.count), 0, count);
  }
};

}  // namespace lanefold::detail
