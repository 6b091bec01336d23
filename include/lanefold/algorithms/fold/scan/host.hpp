// A chained scan on CPU threads, which reads memory once. Each block is folded, takes its prefix from the
// block before it, and is scanned while it is still in the cache.
#pragma once

#include <lanefold/algorithms/fold/fold_host.hpp>
#include <lanefold/algorithms/fold/scan/job.hpp>

namespace lanefold::detail {

template <class T, bool Exclusive, class... Parts>
void run_on_host(const scan_job<T, Exclusive, Parts...>& job, const host_call& call) {
  if (call.count == 0) return write_empty_total<on_host>(job);
  constexpr fold_kind kind = Exclusive ? fold_kind::exclusive_scan : fold_kind::inclusive_scan;
  const auto folder = make_host_folder<T, kind>(job.in, job.op);
  using sum_type = sum_of<decltype(folder)>;
  partial<sum_type> total = folder.start_from(job.init);
  auto carry = fold_from(folder, total);

  const auto do_block = [&](const host_block& block, turnstile& turns) {
    const bool is_last = block.end == call.count;
    const sum_type block_total = is_last ? placeholder<sum_type>() : folder.fold(block.first, block.end);

    if (!turns.wait(block.index)) return;
    const partial<sum_type> before = carry.so_far(folder);
    if (!is_last) carry.append(folder, block_total);
    turns.pass(block.index);

    const partial<sum_type> after = carry_through<kind>(before, folder, job.out, block.first, block.end);
    if (is_last) total = after;
  };
  for_each_block(call, host_block_items(sizeof(T)), block_order::in_turn, do_block);
  folder.write(job.total, 0, total.value);
}

}  // namespace lanefold::detail
