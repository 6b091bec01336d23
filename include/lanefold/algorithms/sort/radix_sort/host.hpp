// A least-significant-digit radix sort on CPU threads. In each pass the blocks count their digits, and then
// move their entries.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/host.hpp>
#include <lanefold/algorithms/sort/radix_sort/job.hpp>

namespace lanefold::detail {

// Gives false if all keys have the same digit, and so nothing has moved.
template <class Entry, class Digit>
bool sort_by_digit(const Entry* from, Entry* to, Digit digit_of, const host_call& call) {
  constexpr int64 most_blocks = 256;
  const int64 block_items = larger(host_block_items(sizeof(Entry)), divide_up(call.count, most_blocks));
  const int64 blocks = divide_up(call.count, block_items);
  const host_buffer<int64[digit_values]> buffer(blocks);
  int64(*const places)[digit_values] = buffer.data();

  for_each_block(call, block_items, block_order::any, [&](const host_block& block, turnstile&) {
    int64* const counts = places[block.index];
    for (int digit = 0; digit < digit_values; ++digit) counts[digit] = 0;
    for (int64 index = block.first; index < block.end; ++index) ++counts[digit_of(from[index].key)];
  });

  int64 next = 0;
  for (int digit = 0; digit < digit_values; ++digit) {
    const int64 first = next;
    for (int64 block = 0; block < blocks; ++block) {
      const int64 count = places[block][digit];
      places[block][digit] = next;
      next += count;
    }
    if (next - first == call.count) return false;
  }

  for_each_block(call, block_items, block_order::any, [&](const host_block& block, turnstile&) {
    int64* const mine = places[block.index];
    for (int64 index = block.first; index < block.end; ++index)
      to[mine[digit_of(from[index].key)]++] = from[index];
  });
  return true;
}

template <class Keys, class Values>
void run_on_host(const radix_sort_job<Keys, Values, whole_input>& job, const host_call& call) {
  using Key = typename Keys::item;
  sort_entries(job.keys, job.values, call, [&](auto* from, auto* to) {
    for (int bit = job.order.begin; bit < job.order.end;) {
      const key_word<Key> word_of(job.order, key_word<Key>::index_of(bit));
      const int shift = bit % key_word<Key>::bits;
      const auto digit_of = [word_of, shift](const Key& key) {
        return (word_of(key) >> shift) % digit_values;
      };
      if (sort_by_digit(from, to, digit_of, call)) exchange_buffers(from, to);
      bit += smaller(digit_bits, key_word<Key>::bits - shift);
    }
    return from;
  });
}

// Segments are merged, since a pass costs a short one too much. Their keys fit one word.
template <class Keys, class Values, class Segments>
void run_on_host(const radix_sort_job<Keys, Values, Segments>& job, const host_call& call) {
  using Key = typename Keys::item;
  static_assert(key_word<Key>::count == 1);
  const auto is_less = [word_of = key_word<Key>(job.order, 0)](const Key& a, const Key& b) {
    return word_of(a) < word_of(b);
  };
  using by_merging = merge_sort_job<Keys, Values, decltype(is_less), Segments>;
  run_on_host(by_merging{job.keys, job.values, is_less, job.segments}, call);
}

}  // namespace lanefold::detail
