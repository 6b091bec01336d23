// A reduce on CPU threads. Blocks are folded in parallel, and their totals in order.
#pragma once

#include <lanefold/algorithms/fold/empty_fold.hpp>
#include <lanefold/algorithms/fold/fold_host.hpp>
#include <lanefold/algorithms/fold/reduce/job.hpp>

namespace lanefold::detail {

template <class T, int Length, class... Parts>
void run_on_host(const reduce_job<T, Length, Parts...>& job, const host_call& call) {
  if constexpr (!has_init<decltype(job.init)> && reduces_no_items<T, decltype(job.op)>) {
    if (call.count == 0) return run_empty_on_host(job);
  }
  const auto folder = make_host_folder<T, fold_kind::reduce>(job.in, job.op);

  // Blocks grow with the input, so that their totals fit on the stack.
  constexpr int max_blocks = smaller<int>((32 << 10) / sizeof(T), 1024);
  const int64 block_items =
      larger(small_host_block_items(sizeof(T)), divide_up<int64>(call.count, max_blocks));
  packet<T, max_blocks> totals;
  for_each_block(call, block_items, block_order::any, [&](const host_block& block, turnstile&) {
    totals[static_cast<int>(block.index)] = folder.fold(block.first, block.end);
  });

  const auto blocks = static_cast<int>(divide_up(call.count, block_items));
  auto sum = fold_from(folder, folder.start_from(job.init));
  for (int block = 0; block < blocks; ++block) sum.append(folder, totals[block]);
  folder.write(job.out, 0, sum.so_far(folder).value);
}

// This runs if there are no items.
template <class T, int Length, class In, class Out, class Op>
void run_empty_on_host(const reduce_job<T, Length, In, Out, Op, no_init_t>& job) {
  write_empty_fold<on_host, T, Op>(job.init, job.out, 0, {fault_kind::no_items});
}

}  // namespace lanefold::detail
