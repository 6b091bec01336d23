// Sums by keys that lie close together. A bitmap of the keys that occur gives each sum its place.
#pragma once

#include <lanefold/algorithms/group/dense/keyed_sums.hpp>

namespace lanefold::detail {

template <class Key>
struct span_binning {
  radix_word<Key> low;
  uint32 size;

  LANEFOLD_HOST_DEVICE int operator()(const Key& key) const {
    const radix_word<Key> place = ordered_bits(key) - low;
    return place < size ? static_cast<int>(place) : no_bin;
  }
};

// Every thread must call those of its functions that are steps.
template <class T, class Job>
class close_keys {
  using Key = key_of_job<Job>;
  using word = radix_word<Key>;

 public:
  LANEFOLD_DEVICE explicit close_keys(const keyed_sums<T, Job>& sums) : sums_(sums), layout_(sums.layout()) {}

  // Keys that lie far apart mostly show that at once, and then the rest are not read.
  LANEFOLD_DEVICE void measure() const {
    constexpr int64 tile_items = dense_layout::tile_items;
    const tiling& tiles = sums_.tiles;
    const int64 stride = tile_items * tiles.tile_count;
    for (int64 index = launch_thread_index(); index < layout_.words(); index += launch_threads(tiles))
      bitmap()[index] = 0;
    const auto& keys = sums_.job.groups.source;
    word_span<word> mine;
    LANEFOLD_KEEP_ROLLED
    for (int64 first = block_index() * tile_items; first < layout_.count; first += stride) {
      const index_range items{first, smaller(first + tile_items, layout_.count)};
      if (ballot(is_too_wide(mine)) != 0) break;
      prefetch_by_block(keys, items);
      for_each_member(keys, keys, items, [&](const Key& key, const Key&) { mine.add(ordered_bits(key)); });
    }
    const word_span<word> all = mine.of_block(shared_memory());
    if (thread_index() == 0) spans()[block_index()] = all;
  }

  // Gives whether the keys lie close together.
  LANEFOLD_DEVICE bool join_spans() const {
    word_span<word> mine;
    for (int block = thread_index(); block < layout_.measuring_blocks(); block += max_block_threads)
      mine = {smaller(mine.low, spans()[block].low), larger(mine.high, spans()[block].high)};
    const word_span<word> all = mine.of_block(shared_memory());
    if (launch_thread_index() == 0) {
      sums_.facts().low = all.low;
      sums_.facts().span = is_too_wide(all) ? 0 : static_cast<int64>(all.width()) + 1;
    }
    return !is_too_wide(all);
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 groups() const { return sums_.facts().span; }

  [[nodiscard]] LANEFOLD_DEVICE auto numbers() const {
    using Keys = decltype(sums_.job.groups.source);
    const span_binning<Key> binning{static_cast<word>(sums_.facts().low), static_cast<uint32>(groups())};
    return group_numbers<false, Keys, span_binning<Key>>(sums_.job.groups.source, binning, groups(), 1);
  }

  template <class Table>
  LANEFOLD_DEVICE void mark_keys(const Table& table, uint32 bucket) const {
    const auto end = static_cast<int>(smaller<int64>(groups(), bucket_groups));
    LANEFOLD_KEEP_ROLLED
    for (int first = warp_index() * warp_lanes; first < end; first += max_block_threads) {
      const uint32 marks = ballot(table.has_items(first + lane_index()));
      if (lane_index() == 0 && marks != 0) atomic_or(bitmap() + (bucket * bucket_groups + first) / 32, marks);
    }
  }

  LANEFOLD_DEVICE void rank() const {
    if (block_index() > 0) return;
    const auto words = static_cast<int>(divide_up<int64>(groups(), 32));
    const int each = divide_up(words, int{max_block_threads});
    const int first = thread_index() * each;
    const int end = smaller(first + each, words);
    uint32 mine = 0;
    for (int index = first; index < end; ++index) mine += count_bits(bitmap()[index]);
    uint32 before = sum_of_earlier_threads(mine, shared_memory());
    for (int index = first; index < end; ++index) {
      ranks()[index] = before;
      before += count_bits(bitmap()[index]);
    }
    if (thread_index() == max_block_threads - 1) sums_.write_count(before);
  }

  LANEFOLD_DEVICE void write(int64 group, wide_sum<T> sum) const {
    const uint32 marks = bitmap()[group / 32];
    const uint32 bit = 1U << group % 32;
    if ((marks & bit) == 0) return;
    const int64 place = ranks()[group / 32] + count_bits(marks & (bit - 1));
    sums_.write_key(place, sums_.facts().low + group);
    sums_.write_sum(place, sum);
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE word_span<word>* spans() const {
    return sums_.template at<word_span<word>>(layout_.spans());
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32* bitmap() const { return sums_.template at<uint32>(layout_.bitmap()); }
  [[nodiscard]] LANEFOLD_DEVICE uint32* ranks() const { return sums_.template at<uint32>(layout_.ranks()); }

  [[nodiscard]] LANEFOLD_DEVICE bool is_too_wide(const word_span<word>& keys) const {
    return keys.low <= keys.high && keys.width() >= static_cast<word>(layout_.most_keys());
  }

  keyed_sums<T, Job> sums_;
  dense_layout layout_;
};

}  // namespace lanefold::detail
