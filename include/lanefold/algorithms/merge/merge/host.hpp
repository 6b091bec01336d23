// A merge on CPU threads. Each block finds where its results end, and learns from the block before where they
// begin. So no item is taken twice, even if the inputs are not sorted.
#pragma once

#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/merge/merge/job.hpp>

namespace lanefold::detail {

// The job is a copy, so that no store can change it.
template <class Job>
void merge_between(const Job job, input_cut next, input_cut end) {
  const auto take = [&](const auto& key, bool is_right) {
    const int64 place = next.left + next.right;
    access::write(job.out_keys, place, key);
    if constexpr (has_values<decltype(job.values)>) {
      access::write(
          job.out, place,
          is_right ? access::read(job.values.right, next.right) : access::read(job.values.left, next.left));
    }
    next.left += is_right ? 0 : 1;
    next.right += is_right ? 1 : 0;
  };
  while (next.left < end.left && next.right < end.right) {
    const auto left = access::read(job.keys.left, next.left);
    const auto right = access::read(job.keys.right, next.right);
    const bool takes_right = goes_before<on_host>(job.less, right, left);
    take(takes_right ? right : left, takes_right);
  }
  while (next.left < end.left) take(access::read(job.keys.left, next.left), false);
  while (next.right < end.right) take(access::read(job.keys.right, next.right), true);
}

template <class... Parts>
void run_on_host(const merge_job<Parts...>& job, const host_call& call) {
  constexpr int64 block_items = host_block_items(merge_job<Parts...>::shape().widest_bytes());
  int64 left_taken = 0;
  for_each_block(call, block_items, block_order::in_turn, [&](const host_block& block, turnstile& turns) {
    const input_cut found = find_cut<on_host, false>(job.keys, job.counts, job.less, block.end, block_items);

    if (!turns.wait(block.index)) return;
    const int64 before = left_taken;
    const int64 after = left_taken = clamped(found.left, before, before + block.end - block.first);
    turns.pass(block.index);

    merge_between(job, {before, block.first - before}, {after, block.end - after});
  });
}

}  // namespace lanefold::detail
