// A least-significant-digit radix sort on CPU threads. In each pass the blocks count their digits, and then
// move their entries.
#pragma once

#include <lanefold/algorithms/sort/radix_sort/job.hpp>
#include <lanefold/algorithms/sort/sort_host.hpp>

namespace lanefold::detail {

// Gives false if all keys have the same digit, and so nothing has moved.
template <class Entry>
bool sort_by_digit(const Entry* from, Entry* to, radix_digit digit_of, const host_call& call) {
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
void run_on_host(const radix_sort_job<Keys, Values>& job, const host_call& call) {
  sort_entries(job.keys, job.values, call, [&](auto* from, auto* to) {
    for (int pass = 0; pass < job.passes.count(); ++pass) {
      if (sort_by_digit(from, to, job.passes.digit(pass), call)) exchange_buffers(from, to);
    }
    return from;
  });
}

}  // namespace lanefold::detail
