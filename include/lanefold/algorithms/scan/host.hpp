// A scan on CPU threads that reads memory once. Each block is folded, takes its prefix from the block
// before it, and is scanned while it is still in the cache.
#pragma once

#include <lanefold/algorithms/fold_host.hpp>
#include <lanefold/algorithms/scan/job.hpp>

namespace lanefold::detail {

template <class T, bool Exclusive, class... Parts>
void run_on_host(const scan_job<T, Exclusive, Parts...>& job, const host_call& call) {
  if (call.count == 0) return write_empty_total<on_host>(job);
  constexpr bool starts_from_init = has_init<decltype(job.init)>;
  const auto folder = make_host_folder<T>(job.in, job.op);
  T carry = read_init<T>(job.init);

  for_each_block(call, host_block_items(sizeof(T)), block_order::in_turn,
                 [&](const host_block& block, turnstile& turns) {
                   const bool is_last = block.end == call.count;
                   const bool has_prefix = starts_from_init || block.index > 0;
                   const T block_total = is_last ? placeholder<T>() : folder.fold(block.first, block.end);

                   if (!turns.wait(block.index)) return;
                   T sum = carry;
                   if (!is_last) carry = has_prefix ? folder.combine(sum, block_total) : block_total;
                   turns.pass(block.index);

                   if (!has_prefix) {
                     sum = folder.item(0);
                     access::write(job.out, 0, sum);
                   }
                   sum = scan_onto<Exclusive>(sum, folder, job.out, has_prefix ? block.first : 1, block.end);
                   if (is_last) carry = sum;
                 });

  access::write(job.total, 0, carry);
}

}  // namespace lanefold::detail
