// A reduce on CPU threads. Blocks are folded in parallel, and their totals in order.
#pragma once

#include <lanefold/algorithms/fold_host.hpp>
#include <lanefold/algorithms/reduce/job.hpp>

namespace lanefold::detail {

template <class T, int Length, class... Parts>
void run_on_host(const reduce_job<T, Length, Parts...>& job, const host_call& call) {
  const auto folder = make_host_folder<T>(job.in, job.op);
  T sum = read_init<T>(job.init);

  for_each_block(call, host_block_items(sizeof(T)), [&](const host_block& block, turnstile& turns) {
    const T block_total = folder.fold(block.first, block.end);
    if (!turns.wait(block.index)) return;
    const bool has_prefix = has_init<decltype(job.init)> || block.index > 0;
    sum = has_prefix ? folder.combine(sum, block_total) : block_total;
    turns.pass(block.index);
  });

  access::write(job.out, 0, sum);
}

}  // namespace lanefold::detail
