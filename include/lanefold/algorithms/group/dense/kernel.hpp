// Sums by keys that may lie close together. A bitmap of the keys that occur gives each sum its place.
#pragma once

#include <lanefold/algorithms/group/dense/job.hpp>
#include <lanefold/algorithms/group/sorted/kernel.hpp>
#include <lanefold/algorithms/group/sums/kernel.hpp>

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

template <class T, class Keys, class In, class... Parts>
class dense_summer {
  using Key = value_of<Keys>;
  using word = radix_word<Key>;
  using job_type = sorted_groups_job<T, keyed_groups<Keys>, In, Parts...>;

 public:
  LANEFOLD_DEVICE dense_summer(const job_type& job, const tiling& tiles)
      : job_(job), tiles_(tiles), layout_{tiles.item_count} {}

  [[nodiscard]] LANEFOLD_DEVICE key_span& span() const { return *at<key_span>(0); }
  [[nodiscard]] LANEFOLD_DEVICE uint64* free_scratch() const { return at<uint64>(layout_.size()); }

  // Every thread must call it.
  LANEFOLD_DEVICE void run(int step) const {
    if (step == measure_keys_step) return measure();
    if (step == join_spans_step) return join_spans();
    if (span().size == 0) return;
    if (step == rank_keys_step) return rank();

    const key_span keys = span();
    const span_binning<Key> binning{static_cast<word>(keys.low), static_cast<uint32>(keys.size)};
    const group_numbers<false, Keys, span_binning<Key>> numbers(job_.groups.source, binning, keys.size, 1);
    const sum_layout layout{layout_.count, keys.size, sizeof(addend<T>)};
    const group_adder<T, plain<decltype(numbers)>, In> adder{
        numbers, job_.in, {layout, at<uint8>(layout_.size())}, 0};
    const auto never = [](index_range) {};
    if (step == add_keys_step) {
      adder.template add<true>(never, [&](const auto& table, uint32 bucket) { mark_keys(table, bucket); });
    } else if (step == write_keys_step) {
      adder.for_each_sum(tiles_, [&](int64 group, wide_sum<T> sum) { write(group, sum); });
    } else if (layout.is_split()) {
      if (step == split_keys_step) return adder.split(never);
      if (static_cast<int>(block_index()) < layout.buckets_of_round(0))
        share_out(adder.scratch, block_index());
    }
  }

 private:
  template <class Item>
  [[nodiscard]] LANEFOLD_DEVICE Item* at(int64 offset) const {
    return reinterpret_cast<Item*>(reinterpret_cast<uint8*>(tiles_.records) + offset);
  }
  [[nodiscard]] LANEFOLD_DEVICE word_span<word>* spans() const {
    return at<word_span<word>>(layout_.spans());
  }
  [[nodiscard]] LANEFOLD_DEVICE uint32* bitmap() const { return at<uint32>(layout_.bitmap()); }
  [[nodiscard]] LANEFOLD_DEVICE uint32* ranks() const { return at<uint32>(layout_.ranks()); }

  [[nodiscard]] LANEFOLD_DEVICE bool is_too_wide(const word_span<word>& keys) const {
    return keys.low <= keys.high && keys.width() >= static_cast<word>(layout_.most_keys());
  }

  // Keys that lie far apart mostly show that at once, and then the rest are not read.
  LANEFOLD_DEVICE void measure() const {
    constexpr int64 tile_items = dense_layout::tile_items;
    const int64 stride = tile_items * tiles_.tile_count;
    for (int64 index = launch_thread_index(); index < layout_.words(); index += launch_threads(tiles_))
      bitmap()[index] = 0;
    const Keys& keys = job_.groups.source;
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

  LANEFOLD_DEVICE void join_spans() const {
    word_span<word> mine;
    for (int block = thread_index(); block < layout_.measuring_blocks(); block += max_block_threads)
      mine = {smaller(mine.low, spans()[block].low), larger(mine.high, spans()[block].high)};
    const word_span<word> all = mine.of_block(shared_memory());
    if (thread_index() == 0) span() = {all.low, is_too_wide(all) ? 0 : static_cast<int64>(all.width()) + 1};
  }

  template <class Table>
  LANEFOLD_DEVICE void mark_keys(const Table& table, uint32 bucket) const {
    const auto groups = static_cast<int>(smaller<int64>(span().size, bucket_groups));
    LANEFOLD_KEEP_ROLLED
    for (int first = warp_index() * warp_lanes; first < groups; first += max_block_threads) {
      const uint32 marks = ballot(table.has_items(first + lane_index()));
      if (lane_index() == 0 && marks != 0) atomic_or(bitmap() + (bucket * bucket_groups + first) / 32, marks);
    }
  }

  LANEFOLD_DEVICE void rank() const {
    const auto words = static_cast<int>(divide_up<int64>(span().size, 32));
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
    if (thread_index() == max_block_threads - 1)
      access::store_item(exact_output(job_.out.count), 0, int64{before});
  }

  LANEFOLD_DEVICE void write(int64 group, wide_sum<T> sum) const {
    const uint32 marks = bitmap()[group / 32];
    const uint32 bit = 1U << group % 32;
    if ((marks & bit) == 0) return;
    const int64 place = ranks()[group / 32] + count_bits(marks & (bit - 1));
    const auto& [keys, sums, count] = job_.out;
    if (place < keys.capacity)
      access::store_item(keys.items, place, from_ordered_bits<Key>(static_cast<word>(span().low + group)));
    if (place < sums.capacity)
      access::store_item(sums.items, place, finished_sum<in_kernel, T>(sum, job_.init, 0));
  }

  const job_type& job_;
  const tiling& tiles_;
  dense_layout layout_;
};

template <class T, class Keys, class... Parts, class Tiling>
LANEFOLD_DEVICE void run_kernel(
    const dense_keys_job<sorted_groups_job<T, keyed_groups<Keys>, Parts...>>& dense, const Tiling& tiles) {
  Tiling of_sort = tiles;
  if (dense_layout{tiles.item_count}.is_tried()) {
    const dense_summer<T, Keys, Parts...> summer(dense.job, tiles);
    const int step = tiles.step - later_launches::of(tiles).first_step;
    wait_for_earlier_kernels();
    if (tiles.phase == folding_phase && step < dense_steps) return summer.run(step);
    if (summer.span().size > 0) return;
    of_sort.step -= dense_steps;
    of_sort.records = summer.free_scratch();
  }
  run_kernel(dense.job, of_sort);
}

}  // namespace lanefold::detail
